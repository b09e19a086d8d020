import json
import subprocess
import sys

import pytest
import torch
from PIL import Image
from transformers import ResNetConfig, ResNetModel

import cutline
from cutline.cli.main import main
from cutline.errors import CutlineError
from cutline.experiments import study
from cutline.experiments.claims import HELD, NOT_RUN, UNCLEAR
from cutline.experiments.run import reproduce
from cutline.experiments.runs import Made, Runs


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return tmp_path_factory.mktemp("reproduced")


@pytest.fixture
def run(downloads, output, tiny, monkeypatch):
    def absent():
        raise CutlineError("it is not installed")

    for metric in ("METEOR", "SPICE"):  # They take seconds to load, for every row.
        monkeypatch.setitem(study._OPTIONAL_METRICS, metric, absent)
    return lambda name, **changes: reproduce(name, downloads, output, **tiny | changes)


def values(table, metric):
    return {row: each["scores"][metric]["value"] for row, each in table.items() if each["scores"]}


def texts(table, row):
    return {name: each["texts"] for name, each in table[row]["images"].items()}


def test_time_against_k(run, output):
    report = run("emotion-speed")
    [table] = report.tables.values()
    ours, control = report.figure.axes[0].lines
    assert list(ours.get_xdata()) == [200, 300, 400, 500, 600]
    *by_k, _, zerocap = values(table, "Seconds").values()
    assert (list(ours.get_ydata()), set(control.get_ydata())) == (by_k, {zerocap})
    sentences = values(table, "Sentences")
    assert sentences["progressive, K = 600"] < sentences["no growth, K = 600"]
    assert report.claims["Time rises with K"].caveat == "for the screened searches"
    assert Image.open(output / "emotion-speed.png").width > 400


def test_the_emotion_table(run, output, downloads, tiny):
    report = run("emotion-table")
    coco, positive, negative = report.tables.values()
    expected = cutline.evaluate(
        texts(coco, "zerocap"),
        downloads / "coco/annotations/captions_val2017.json",
        metrics="CIDEr,RefCLIPScore",
        images=downloads / "coco/val2017",
        matcher=tiny["matcher"],
    )
    for metric, score in expected.items():
        assert values(coco, metric)["zerocap"] == pytest.approx(score, abs=1e-3)
    assert set(values(positive, "Sentiment")) == set(negative) == {"progressive", "polish"}
    page = (output / "emotion-table.md").read_text(encoding="utf-8")
    assert "| *progressive, in the paper* | *1.14* | *8.8* | *12* | *83* | *91* |" in page
    for part in (
        "2 of 6 images",
        tiny["gpt2"],
        "METEOR was not run",
        "classifier that was climbed",
    ):
        assert part in page
    saved = json.loads((output / "emotion-table.json").read_text())
    assert (saved["format_version"], len(saved["tables"])) == (1, 3)


def test_truncation_keeps_the_first_words(run):
    [table] = run("emotion-truncation").tables.values()
    for name, [whole] in texts(table, "progressive, 10 words").items():
        assert len(whole.split()) == 11
        assert texts(table, "progressive, 3 words")[name] == [" ".join(whole.split()[:4])]


def test_only_another_judge_lifts_the_caveat(run, tiny, tmp_path):
    report = run("emotion-embedding")
    assert all("matcher that was climbed" in each.caveat for each in report.claims.values())
    [table] = report.tables.values()
    assert values(table, "Cosine to the reference")["reference"] == pytest.approx(100, abs=0.1)
    assert [len(line.get_ydata()) for line in report.figure.axes[1].lines] == [30] * 4
    (tmp_path / "judge").symlink_to(tiny["matcher"])
    judged = run("emotion-embedding", judge=tmp_path / "judge")
    assert not any(each.caveat for each in judged.claims.values())


def test_the_ablation_counts_invented_objects(run, monkeypatch):
    asked = []

    def captions(self, label, options, files, timed):
        recipe = options.recipe("progressive", False)
        asked.append((bool(options.sentiment), recipe.blur, recipe.growth))
        text = "A puppy." if options.sentiment else "A dog, a cat and a kitten."
        return dict.fromkeys(files, Made([text], 1, 1))

    monkeypatch.setattr(Runs, "captions", captions)
    report = run("emotion-ablation", limit=6)
    [table] = report.tables.values()
    assert asked == [(1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
    assert list(values(table, "Invented").values()) == [0, 12, 0, 0]
    assert list(values(table, "Named").values()) == [6, 18, 6, 6]
    assert [each.verdict for each in report.claims.values()][::2] == [HELD, UNCLEAR]


def test_the_samplers_speeds(run):
    [table] = run("hamiltonian-speed").tables.values()
    seconds = values(table, "Seconds")
    assert values(table, "Speed over gibbs")["hmc"] == seconds["gibbs"] / seconds["hmc"]


def test_length_and_sweeps_reach_the_search(run):
    [table] = run("hamiltonian-length").tables.values()
    for row in table:
        assert {len(text.split()) - 1 for [text] in texts(table, row).values()} == {int(row[-2:])}
    [table] = run("hamiltonian-sweeps").tables.values()
    sentences = values(table, "Sentences")
    assert sentences["gibbs, sweeps = 1"] < sentences["gibbs, sweeps = 2"]


def test_the_grid_skips_a_model_that_is_missing(run, tiny):
    report = run("hamiltonian-grid")
    assert report.claims["Muppet helps it"].verdict == NOT_RUN
    assert "| hmc, Muppet | not run |" in str(report)
    assert "hmc, Muppet was not run: cannot load the model" in str(report)
    whole = run("hamiltonian-grid", muppet=tiny["bert"])
    assert {each.verdict for each in whole.claims.values()} == {UNCLEAR}


def test_accuracy_on_coco_shares_the_runs_of_the_grid(run):
    [grid], [table] = (run(f"hamiltonian-{x}").tables.values() for x in ("grid", "accuracy"))
    assert table["hmc"]["images"] == grid["hmc, RoBERTa"]["images"]
    assert len(values(table, "CLIPScore")) == 6


def test_visual_genome(run):
    accuracy, diversity = run("hamiltonian-genome").tables.values()
    assert len(values(accuracy, "CIDEr")) == len(values(diversity, "Self-CIDEr")) == 6
    assert {name: len(each) for name, each in texts(diversity, "hmc").items()} == {"1": 2, "2": 2}


def test_the_lstms_are_trained_once(run, output, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1], layer_type="basic")
    ResNetModel(config).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"size": 32}')
    report = run("lstm-conditioning", resnet=tmp_path, epochs=15, limit=None)
    assert report.claims["Conditioning helps"].verdict == HELD

    monkeypatch.delattr("cutline.experiments.lstm.train")
    [table] = run("lstm-decoding", limit=None).tables.values()
    [conditioning] = report.tables.values()
    assert table["beam 3"]["images"] == conditioning["conditioned"]["images"]
    assert values(table, "CIDEr")["greedy"] > values(conditioning, "CIDEr")["baseline"]


def test_the_command(downloads, output, tiny, capsys):
    flags = [part for x, y in tiny.items() if x != "n" for part in (f"--{x}", str(y))]
    places = ["--data", str(downloads), "-o", str(output)]
    assert main(["reproduce", "hamiltonian-diversity", *places, *flags, "-n", "2"]) == 0
    page = (output / "hamiltonian-diversity.md").read_text(encoding="utf-8")
    assert capsys.readouterr().out.strip() == page.strip()
    assert "| Vocab | Self-CIDEr |" in page


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--limit", "1"], "--limit must be 2 or more"),
        (["--exact", "--screen", "4"], "--exact contradicts --screen"),
        (["--data", "nowhere"], "--data nowhere: no such folder"),
        ([], "no captions_val2017.json"),
    ],
)
def test_bad_input_gets_one_line(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", "emotion-table", "--data", ".", *flags]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_help_imports_nothing_heavy():
    check = "import sys, cutline.cli.reproduce; sys.exit(bool({'torch', 'numpy'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
