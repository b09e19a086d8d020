"""The steps of `polish`: choosing a draft, sharpening its words, and meeting the controls."""
