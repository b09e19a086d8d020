"""METEOR 1.5 for English (Denkowski and Lavie 2014), from the tables that pycocoevalcap ships."""
