"""The parts of ZeroCap: what GPT-2 may write, and how the image guides it."""
