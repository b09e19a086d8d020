"""As much English as captions need: word forms, word classes and phrases. No models."""
