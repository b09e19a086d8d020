"""The papers' experiments, which `cutline reproduce` runs."""
