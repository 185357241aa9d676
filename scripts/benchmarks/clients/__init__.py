"""Programs that use the Python package, each run in a process of its own."""
