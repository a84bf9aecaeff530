"""Pure functions over runs: no files, no store, no clock but the run's own."""
