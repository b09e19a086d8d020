"""What captions are made from: sentences, a lexicon, their vectors, and retrieval."""
