"""The captioning methods. Each module has `build(options)`, which returns a `Method`."""
