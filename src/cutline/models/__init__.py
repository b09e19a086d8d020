"""Frozen pretrained models, behind small batched interfaces."""
