import json
import math
import random
import subprocess
import sys

import numpy as np
import pytest

from cutline import CutlineError, evaluate
from cutline.cli.main import main
from cutline.metrics.evaluation import compare

REFERENCES = {
    "COCO_val2014_000000000139.jpg": ["A dog runs on the grass.", "A brown dog."],
    "COCO_val2014_000000000285.jpg": ["Two cats sleep on a bed."],
    "COCO_val2014_000000000632.jpg": ["A red bus on a street."],
}
RESULTS = {139: "A dog runs on the grass.", 285: "Two birds."}
DEFAULTS = ["BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-L", "CIDEr"]


def test_a_subset_is_scored_on_that_subset():
    scores = evaluate(RESULTS, REFERENCES)
    assert list(scores) == DEFAULTS
    assert scores == evaluate(RESULTS, dict(list(REFERENCES.items())[:2]))
    assert scores.per_image["139"]["ROUGE-L"] == 100
    assert "scored on 2 of the 3 images that have references" in scores.notes


@pytest.mark.parametrize("odd", ["", "a\nb\r\nc\u2028d\x85e\x0c", "a ||| b", "é😀\ud83d", "..."])
def test_odd_captions_stay_on_their_own_image(odd):
    results = {139: odd, 285: "Two cats sleep on a bed.", 632: "A red bus on a street."}
    scores = evaluate(results, REFERENCES).per_image
    assert [scores[image]["CIDEr"] for image in ("285", "632")] == pytest.approx([1000, 1000])


def test_a_mood_chooses_the_references():
    references = [
        {"id": 1, "text": "a nice dog", "sentiment": "positive"},
        {"id": 1, "text": "one ugly cat", "sentiment": "negative"},
    ]
    for mood, score in [("positive", 100), ("negative", 0)]:
        scores = evaluate({1: "a nice dog"}, references, metrics="ROUGE", sentiment=mood)
        assert scores["ROUGE-L"] == score
        assert evaluate(references, references, metrics="ROUGE", sentiment=mood)["ROUGE-L"] == 100


@pytest.mark.parametrize(
    ("results", "options", "cause"),
    [
        ({**RESULTS, 7: "x"}, {}, "no reference in references for 1 of 3 images, such as 7"),
        ({7: "x"}, {"skip_unmatched": True}, "none of its images has a reference"),
        ({139: "x"}, {}, "CIDEr needs at least two images"),
        ({}, {}, "holds no captions"),
        (RESULTS, {"metrics": "BLUE"}, "unknown metric 'BLUE'"),
        (RESULTS, {"metrics": "CLIPScore"}, "--images"),
        (RESULTS, {"metrics": "CHAIR"}, "--instances"),
        (RESULTS, {"references": None}, "needs references"),
    ],
)
def test_what_cannot_be_scored_names_its_cause(results, options, cause):
    with pytest.raises(CutlineError, match=cause):
        evaluate(results, **{"references": REFERENCES, **options})


def test_unmatched_results_can_be_left_out():
    scores = evaluate({**RESULTS, 7: "x"}, REFERENCES, skip_unmatched=True)
    assert scores == evaluate(RESULTS, REFERENCES)
    assert "images with no reference, left out: 1" in scores.notes


def test_intervals_and_p_values_agree_with_theory():
    draw = random.Random(0)
    references = dict.fromkeys(range(600), "yes")
    first = {image: draw.choice(["yes", "no"]) for image in references}
    second = {image: draw.choice(["yes", "no"]) if image < 90 else first[image] for image in first}
    systems = {"first": first, "second": dict(reversed(second.items())), "same": first}
    comparison = compare(systems, references, metrics="ROUGE-L", resamples=4000)
    gaps = np.array([100 * ((second[i] == "yes") - (first[i] == "yes")) for i in references])
    error = gaps.std() / np.sqrt(len(gaps))
    gap = comparison.differences["second"]["ROUGE-L"]
    assert gap.difference == pytest.approx(gaps.mean())
    assert gap.interval == pytest.approx(gaps.mean() + np.array([-1.96, 1.96]) * error, abs=0.25)
    wins, changed = int(np.sum(gaps > 0)), int(np.sum(gaps != 0))
    as_far = [k for k in range(changed + 1) if abs(2 * k - changed) >= abs(2 * wins - changed)]
    sign_test = sum(math.comb(changed, k) for k in as_far) / 2**changed
    assert gap.p_value == pytest.approx(sign_test, abs=0.025)
    assert comparison.differences["same"]["ROUGE-L"] == (0, (0, 0), 1)
    low, high = comparison.evaluations["first"].intervals["ROUGE-L"]
    assert high - low == pytest.approx(2 * 1.96 * 50 / np.sqrt(600), rel=0.1)


def test_two_images_cannot_give_a_small_p_value():
    systems = {
        "worse": {139: "A dog.", 285: "A bed."},
        "better": {139: "A brown dog.", 285: "Two cats sleep."},
    }
    differences = compare(systems, REFERENCES, metrics="BLEU-1,METEOR,CIDEr").differences["better"]
    assert [gap.p_value for gap in differences.values()] == pytest.approx([0.5] * 3, abs=0.05)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    combined = [
        {"image_name": name, "captions": texts, "prediction": texts[0]}
        for name, texts in REFERENCES.items()
    ]
    for name, data in {"a": RESULTS, "references": REFERENCES, "combined": combined}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(data))


def test_the_command_prints_one_json_object_without_importing_torch(files):
    command = ["cutline", "evaluate", "a.json", "--references", "references.json", "--json"]
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", *command], capture_output=True)
    report = json.loads(run.stdout)
    assert {name: report[name] for name in DEFAULTS} == dict(evaluate(RESULTS, REFERENCES))
    assert report["images"] == 2
    assert b"numpy" in run.stderr
    assert b"torch" not in run.stderr


def test_the_command_compares_files_on_their_common_images(files, capsys):
    assert main(["evaluate", "combined.json", "a.json", "--metrics=rouge-l", "--per-image"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "combined.json: 2 images" in shown
    assert "another result file lacks, left out: 1" in shown
    assert "139 100.00 285 22.93" in shown
    assert "-38.53" in shown


def test_the_command_fails_in_one_line(files, capsys):
    assert main(["evaluate", "absent.json"]) == 1
    assert capsys.readouterr().err == "cutline: absent.json: No such file or directory\n"
