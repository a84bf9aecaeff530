"""Readers of files: what `record` takes, and one module for each format of `import`."""
