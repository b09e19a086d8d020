"""Captioning many files: finding and opening images, writing results, resuming."""
