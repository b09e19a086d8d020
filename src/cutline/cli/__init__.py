"""The `cutline` command: each module parses, calls the library and shows the result."""
