"""A throw-away project for the demo. Its data is generated; its queries really run."""
