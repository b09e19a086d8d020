"""`cutline evaluate` against pycocoevalcap, each as a whole process from a cold start.

python -m benchmarks.evaluate DATA/results/magic_mscoco.json [--meteor] [--runs 3]
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def peer_scores(results: Path, meteor: bool) -> dict[str, float]:
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    rows = dict(enumerate(json.loads(results.read_bytes())))
    tokenize = PTBTokenizer().tokenize
    truth = tokenize(
        {i: [{"caption": text} for text in row["captions"]] for i, row in rows.items()}
    )
    said = tokenize({i: [{"caption": row["prediction"]}] for i, row in rows.items()})
    bleu = Bleu(4).compute_score(truth, said, verbose=0)[0]
    scores = {f"BLEU-{order}": score for order, score in enumerate(bleu, 1)}
    scorers = {"ROUGE-L": Rouge, "CIDEr": Cider} | ({"METEOR": Meteor} if meteor else {})
    scores |= {name: scorer().compute_score(truth, said)[0] for name, scorer in scorers.items()}
    return {name: 100 * score for name, score in scores.items()}


def timed(*arguments: object) -> tuple[float, dict[str, float]]:
    start = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, json.loads(output)


def write_tenfold(results: Path, larger: Path) -> None:
    """Ten copies, each with words of its own, so that the n-gram tables grow tenfold too."""

    def marked(text: str, copy: int) -> str:
        return " ".join("z" * copy + word if len(word) > 5 else word for word in text.split())

    rows = [
        {
            "image_name": f"{copy}-{number}.jpg",
            "captions": [marked(text, copy) for text in row["captions"]],
            "prediction": marked(row["prediction"], copy),
        }
        for copy in range(10)
        for number, row in enumerate(json.loads(results.read_bytes()))
    ]
    larger.write_text(json.dumps(rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("results", type=Path, help="rows of image_name, captions and prediction")
    parser.add_argument("--meteor", action="store_true", help="score METEOR too")
    parser.add_argument("--runs", type=int, default=3, help="the fastest run of each counts")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        print(json.dumps(peer_scores(args.results, args.meteor)))
        return
    ours = [
        "cutline",
        "evaluate",
        "--json",
        "--metrics=BLEU,ROUGE-L,CIDEr" + ",METEOR" * args.meteor,
    ]
    peer = ["benchmarks.evaluate", "--peer", *["--meteor"] * args.meteor]
    runs = [(timed(*ours, args.results), timed(*peer, args.results)) for _ in range(args.runs)]
    our_time, peer_time = (min(run[side][0] for run in runs) for side in (0, 1))
    (_, our_scores), (_, their_scores) = runs[0]
    gap = max(abs(our_scores[name] - score) for name, score in their_scores.items())
    print(f"{our_scores['images']:,} images: {our_time:.2f} s; pycocoevalcap {peer_time:.2f} s")
    print(f"{peer_time / our_time:.1f} times as fast; largest difference in a score {gap:.1e}")
    with TemporaryDirectory() as folder:
        write_tenfold(args.results, larger := Path(folder, "larger.json"))
        seconds, _ = timed(*ours, larger)
    print(f"ten times the input: {seconds:.2f} s, {seconds / our_time:.1f} times as long")


if __name__ == "__main__":
    main()
