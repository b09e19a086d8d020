"""Whether the default method obeys, and what obeying costs.

    python -m benchmarks.controls DATA hold|mood|emotion|edit|pos|speed [--start 1]

DATA holds coco/ (images, captions.json, instances.json, synonyms.txt) and senticap/. Every second
COCO photo is used, from --start: parameters were chosen on those from 0.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import torch

import cutline
from cutline.datasets import ImageIndex, read_captions, texts_by_image
from cutline.english.words import words_of
from cutline.options.controls import EMOTIONS
from cutline.search.polishing.moods import vocabulary

JUDGE = "facebook/bart-large-mnli"
BANS = ["dog", "man", "table", "sitting", "street", "white", "with", "people", "next to", "a cat"]
TEMPLATES = ["A _ ... on the _", "A photo of ...", "There is a _ ...", "... in the _", "A _ _ ..."]
POS = [
    "DET ADJ NOUN VERB ADP DET NOUN",
    "DET NOUN ADP DET NOUN",
    "DET NOUN VERB ADP DET ADJ NOUN",
    "DET ADJ NOUN ADP DET NOUN CCONJ DET NOUN",
    "DET NOUN AUX VERB ADP DET NOUN ADV",
]


def read_photos(paths):
    """Opened once, so that each is embedded once however many controls are tried on it."""
    captioner = cutline.Captioner()
    return {path.name: captioner.read(path) for path in paths}


def captions(photos, **options):
    results = cutline.Captioner(**options).caption_photos(list(photos.values()))
    return dict(zip(photos, map(str, results), strict=True))


def combination(chance, caption):
    """Controls drawn at random. Required words are a name or come from the plain caption."""
    while True:
        options = {"neutral": chance.random() < 0.3}
        words = [word.lower() for word in words_of(caption) if len(word) > 3]
        words = words or words_of(caption)[-1:]
        if chance.random() < 0.6:
            options["ban"] = chance.sample(BANS, 2) + chance.sample(words, 1)
        if chance.random() < 0.5:
            options["include"] = chance.choice([*words, "Biscuit", "small"])
        if chance.random() < 0.6:
            low = chance.choice([chance.randint(3, 14), chance.randint(3, 30)])
            options["length"] = (low, min(30, low + chance.choice([0, 0, 2, 4])))
        if chance.random() < 0.25:
            options["template"] = chance.choice(TEMPLATES)
        try:
            return cutline.Captioner(**options), options
        except cutline.CutlineError:  # They contradict each other.
            continue


def hold(photos, args):
    plain, failures, rows = captions(photos), 0, []
    for seed in range(args.seed, args.seed + args.count):
        chance = random.Random(seed)
        name = list(photos)[seed % len(photos)]
        captioner, options = combination(chance, plain[name])
        [result] = captioner.caption_photos([photos[name]])
        failures += isinstance(result, cutline.ImageError)
        rows.append({"file_name": name, "options": options, "text": str(result)})
    save(rows, args)
    print(f"{args.count - failures} of {args.count} combinations gave a caption that obeys")


def judged(texts, labels):
    """The label that an entailment model, which the search never uses, finds likeliest."""
    from transformers import pipeline

    judge = pipeline("zero-shot-classification", JUDGE, dtype=torch.bfloat16, batch_size=32)
    template = "This text expresses {}." if len(labels) > 2 else "The sentiment of this text is {}."
    return [each["labels"][0] for each in judge(list(texts), labels, hypothesis_template=template)]


def coco_scores(results, coco):
    scores = cutline.evaluate(
        results,
        coco / "captions.json",
        metrics="CIDEr,CHAIR",
        instances=coco / "instances.json",
        synonyms=coco / "synonyms.txt",
    )
    return ", ".join(f"{name} {value:.1f}" for name, value in scores.items())


def mood(photos, args):
    coco, senticap = args.data / "coco", args.data / "senticap"
    records = read_captions(senticap / "senticap_dataset.json")
    rated = read_photos(sorted(senticap.rglob("*.jpg")))
    print("plain:", coco_scores(captions(photos), coco))
    rows = []
    for side in ("positive", "negative"):
        results = captions(photos, sentiment=side)
        rows += [{"file_name": name, "mood": side, "text": text} for name, text in results.items()]
        right = judged(results.values(), ["positive", "negative"]).count(side) / len(results)
        used = Counter(
            word
            for text in results.values()
            for word in vocabulary(side) & set(words_of(text.lower()))
        )
        [(word, count)] = used.most_common(1)
        print(
            f"{side}: right {right:.1%}, {coco_scores(results, coco)}, "
            f"{word!r} in {count / len(results):.1%}"
        )
        references = texts_by_image([each for each in records if each.sentiment == side])
        scores = cutline.evaluate(captions(rated, sentiment=side), references, skip_unmatched=True)
        print(f"  SentiCap BLEU-3 {scores['BLEU-3']:.1f}")
    save(rows, args)


def emotion(photos, args):
    """Each COCO photo with one emotion, or each of --pictures with all of them."""
    names, step = list(photos), 1 if args.pictures else len(EMOTIONS)
    rows = [
        {"file_name": name, "mood": feeling, "text": text}
        for number, feeling in enumerate(EMOTIONS)
        for name, text in captions(
            {name: photos[name] for name in names[number % step :: step]}, emotion=feeling
        ).items()
    ]
    for row, label in zip(rows, judged([row["text"] for row in rows], list(EMOTIONS)), strict=True):
        row["judged"] = label
    save(rows, args)
    print(f"right in {sum(row['mood'] == row['judged'] for row in rows)} of {len(rows)}")


def edit(photos, args):
    """A reference as it is, and with one of its objects replaced by an absent one."""
    coco = args.data / "coco"
    references = texts_by_image(read_captions(coco / "captions.json"))
    keys = ImageIndex(references, "references").match(photos)
    lines = (coco / "synonyms.txt").read_text().splitlines()
    kinds = {
        words[0]: words for line in lines if (words := [word.strip() for word in line.split(",")])
    }
    instances = json.loads((coco / "instances.json").read_text())
    names = {kind["id"]: kind["name"] for kind in instances["categories"]}
    chance, counts, rows = random.Random(0), Counter(), []

    def named(words, text):
        return re.search(rf"\b({'|'.join(words)})(?=s?\b)", text, re.IGNORECASE)

    for name, photo in photos.items():
        texts = references[keys[name]]
        right = " ".join(chance.choice(texts).split())
        counts["right"] += 1
        counts["left unchanged"] += captions({name: photo}, edit=right)[name] == right
        boxed = {
            names[box["category_id"]]
            for box in instances["annotations"]
            if box["image_id"] == int(name[:-4])
        }
        if there := [kind for kind in kinds if named([kind], right)]:
            kind = chance.choice(there)
            absent = chance.choice(
                [
                    each
                    for each in kinds
                    if each not in {*boxed, "person"} and not named(kinds[each], " ".join(texts))
                ]
            )
            found = named([kind], right)
            wrong = right[: found.start()] + absent + right[found.end() :]
            mended = captions({name: photo}, edit=wrong)[name]
            counts["wrong"] += 1
            counts["wrong object gone"] += (gone := not named([absent], mended))
            counts["and the right one named"] += gone and bool(named(kinds[kind], mended))
            rows.append({"file_name": name, "given": wrong, "text": mended})
    save(rows, args)
    print(dict(counts))


def pos(photos, args):
    """Writes the captions for benchmarks/tagger.py, which needs spaCy."""
    names = list(photos)
    save(
        [
            {"file_name": name, "pos": tags, "text": text}
            for number, tags in enumerate(POS)
            for name, text in captions(
                {name: photos[name] for name in names[number :: len(POS)]}, pos=tags
            ).items()
        ],
        args,
    )


def speed(photos, args):
    images = [photo.image for photo in photos.values()][:32]
    controls = [
        {},
        {"ban": BANS, "neutral": True},
        {"include": "window"},
        {"length": 6},
        {"length": 24},
        {"template": TEMPLATES[0]},
        {"template": TEMPLATES[0], "length": 24},
        {"pos": POS[0]},
        {"sentiment": "negative"},
        {"edit": "A man sitting at a red table."},
        {"n": 5},
        {"sentiment": "positive", "length": "10-14", "include": "Biscuit", "ban": "white"},
    ]
    seconds = []
    for options in controls:
        captioner = cutline.Captioner(**options)
        list(captioner.caption_many(images[-2:]))  # Models load.
        captioner.method.matcher.forget()
        start = time.perf_counter()
        list(captioner.caption_many(images))
        seconds.append((time.perf_counter() - start) / len(images))
        print(f"{seconds[-1] * 1000:4.0f} ms  {seconds[-1] / seconds[0]:.2f}x  {options}")


def save(rows, args):
    args.output.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    checks = {check.__name__: check for check in (hold, mood, emotion, edit, pos, speed)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--start", type=int, default=1)
    parser.add_argument("--pictures", type=Path, help="a folder to use in place of COCO's photos")
    parser.add_argument("--seed", type=int, default=0, help="of the first combination")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("-o", "--output", type=Path, default=Path("controlled.jsonl"))
    args = parser.parse_args()
    paths = sorted((args.data / "coco" / "images").glob("*.jpg"))[args.start :: 2]
    paths = sorted(args.pictures.iterdir()) if args.pictures else paths
    checks[args.check](read_photos(paths), args)
