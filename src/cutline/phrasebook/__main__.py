"""Rebuild the vectors that ship in the package, embedding only the lines that changed.

python -m cutline.phrasebook
"""

from cutline.models.matcher import Matcher
from cutline.phrasebook.book import shipped_texts
from cutline.phrasebook.vectors import SHIPPED, write_vectors

if __name__ == "__main__":
    matcher = Matcher()
    SHIPPED.mkdir(exist_ok=True)
    for name, texts in shipped_texts().items():
        path = SHIPPED / f"{name}.safetensors"
        write_vectors(path, texts, matcher, reusing=[path])
        print(f"{path}: {len(texts):,} texts")
