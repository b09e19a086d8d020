"""Training small captioners on frozen image features. `run.train` is the way in."""
