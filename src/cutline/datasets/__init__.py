"""Readers of caption files, and the rules that say when two names mean one image."""

from cutline.datasets.matching import ImageIndex, find_image_files
from cutline.datasets.reading import read_captions, read_records, read_sentences
from cutline.datasets.records import CaptionRecord, texts_by_image

__all__ = [
    "CaptionRecord",
    "ImageIndex",
    "find_image_files",
    "read_captions",
    "read_records",
    "read_sentences",
    "texts_by_image",
]
