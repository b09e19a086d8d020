"""How often spaCy agrees with the parts of speech that `benchmarks.controls pos` asked for.

python benchmarks/tagger.py controlled.jsonl
"""

import json
import sys
from pathlib import Path

import spacy

if __name__ == "__main__":
    tagger = spacy.load("en_core_web_sm")
    rows = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    agreed = [
        [
            token.pos_ == tag
            for token, tag in zip(tagger(row["text"]), row["pos"].split(), strict=False)
        ]
        for row in rows
    ]
    words = sum(map(sum, agreed)) / sum(map(len, agreed))
    print(
        f"{words:.1%} of words, {sum(map(all, agreed)) / len(agreed):.1%} of {len(agreed)} captions"
    )
