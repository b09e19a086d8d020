"""Options are one frozen, validated object: a bad one fails before any model loads."""

from cutline.options.combined import Options

__all__ = ["Options"]
