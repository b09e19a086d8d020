import json
import shutil
import subprocess
import sys

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

import cutline
from cutline import CutlineError
from cutline.cli.main import main
from cutline.training.loop import Epoch, has_stalled
from cutline.training.model import TrainedModel


def captions_of(folder, images, **options):
    return [each.text for each in cutline.Captioner(model=folder, **options).caption_many(images)]


@pytest.mark.parametrize("arch", ["lstm", "conditioned-lstm", "attention", "transformer"])
def test_every_model_but_the_baseline_learns_to_see(arch, squares, small, paint, tmp_path):
    result = cutline.train(squares, tmp_path / "m", arch=arch, **small)
    colours = ["red", "green", "blue"]
    texts = captions_of(result.folder, [paint(tmp_path / f"{x}.png", x, 99) for x in colours])
    if arch == "lstm":
        assert len(set(texts)) == 1
    else:
        assert all(colour in text for colour, text in zip(colours, texts, strict=True))
    assert result.best.accuracy < result.best.accuracy_with_padding
    files = {path.name for path in result.folder.iterdir()}
    assert files == {"captioner.json", "captioner.safetensors", "curves.png"}


def test_the_command_learns_real_photos_through_resnet(photos, tmp_path, capsys):
    names = ["a cat", "a cup of coffee", "a rocket", "an astronaut"]
    rows = ["image,caption", "gone.jpg,a lost photo", "broken.jpg,a broken photo"]
    (tmp_path / "broken.jpg").write_bytes(b"not an image")
    for number in range(20):
        image = Image.open(photos[number % 4]).convert("RGB").resize((240, 240))
        image.rotate(number // 4).save(tmp_path / f"{number}.jpg")
        rows.append(f"{number}.jpg,{names[number % 4]}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    flags = ["--arch", "conditioned-lstm", "--width", "64", "--learning-rate", "0.01"]
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "m"), "--epochs", "30", *flags]) == 0
    report = capsys.readouterr().err
    assert "left out 1 captions whose image is missing, such as gone.jpg" in report
    assert "broken.jpg" in report
    assert captions_of(tmp_path / "m", photos) == [f"{name.capitalize()}." for name in names]


class Killed(Exception):
    pass


def die_after_epoch_two(line):
    if line.startswith("epoch 2"):
        raise Killed


@pytest.mark.parametrize("kind", [{}, {"finetune": True}, {"arch": "conditioned-lstm"}])
def test_a_killed_run_resumes_to_the_same_weights(kind, squares, small, tmp_path):
    options = {**small, "epochs": 3, **kind, "device": "cpu"}
    whole = cutline.train(squares, tmp_path / "whole", **options)
    with pytest.raises(Killed):
        cutline.train(squares, tmp_path / "cut", log=die_after_epoch_two, **options)
    with pytest.raises(CutlineError, match="unfinished run with other data or settings"):
        cutline.train(squares, tmp_path / "cut", seed=1, **options)
    lines = []
    resumed = cutline.train(squares, tmp_path / "cut", log=lines.append, **options)
    assert [line[:7] for line in lines if line.startswith("epoch")] == ["epoch 3"]
    assert resumed.history[-1].validation_loss == whole.history[-1].validation_loss
    weights = [load_file(run.folder / "captioner.safetensors") for run in (whole, resumed)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_finetuned_encoder_changes_and_travels_with_the_model(squares, small, tmp_path):
    folder = cutline.train(squares, tmp_path, finetune=True, **small).folder
    tuned = TrainedModel.load(folder).load_encoder("cpu").model.state_dict()
    original = load_file(f"{small['encoder']}/model.safetensors")
    name = "embedder.embedder.convolution.weight"
    assert not torch.equal(tuned[name], original[name])
    assert "red" in captions_of(folder, [squares / "red0.png"])[0]


def test_a_model_is_replaced_only_when_asked_and_only_by_a_whole_one(
    model, squares, small, tmp_path
):
    folder = shutil.copytree(model, tmp_path / "m")
    before = (folder / "captioner.safetensors").read_bytes()
    options = {**small, "epochs": 3}
    with pytest.raises(CutlineError, match="--overwrite"):
        cutline.train(squares, folder, **options)
    with pytest.raises(Killed):
        cutline.train(squares, folder, overwrite=True, log=die_after_epoch_two, **options)
    with pytest.raises(CutlineError, match="--overwrite"):
        cutline.train(squares, folder, **options)
    assert (folder / "captioner.safetensors").read_bytes() == before
    cutline.train(squares, folder, overwrite=True, **options)
    assert (folder / "captioner.safetensors").read_bytes() != before


def test_the_vocabulary_has_no_word_of_the_other_splits(squares, small, tmp_path):
    splits = {"train": "seen", "val": "unseen", "test": "secret"}
    rows = [
        {"image": image.name, "split": split, "caption": f"a {splits[split]} thing"}
        for image, split in zip(sorted(squares.glob("*.png")), list(splits) * 10, strict=True)
    ]
    (tmp_path / "data.json").write_text(json.dumps(rows))
    cutline.train(tmp_path / "data.json", tmp_path / "m", images=squares, **{**small, "epochs": 1})
    assert TrainedModel.load(tmp_path / "m").vocabulary.words[4:] == ["a", "seen", "thing"]


def test_a_run_stops_when_neither_cider_nor_the_loss_improves():
    def history(*scores):
        return [Epoch(at, 0, loss, 0, 0, cider, 0) for at, (loss, cider) in enumerate(scores, 1)]

    assert has_stalled(history((2, 50), (3, 40), (3, 45)), patience=2)
    assert not has_stalled(history((2, 50), (3, 40), (1, 45)), patience=2)
    assert not has_stalled(history((2, 50), (3, 55), (3, 45)), patience=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learning_rate": 1e30}, "no longer a number"),
        ({"min_count": 1000}, "lower --min-count"),
        ({"ban": "dog"}, "--ban is for the teacher"),
        ({"epoch": 3}, "did you mean 'epochs'"),
        ({"device": "gpu"}, "--device must be"),
        ({"text_only": True, "arch": "attention"}, "needs image regions"),
        ({"encoder": "timm/resnet18.a1_in1k"}, "transformers version"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing_behind(
    options, message, squares, small, tmp_path
):
    with pytest.raises(CutlineError, match=message):
        cutline.train(squares, tmp_path / "m", **{**small, **options})
    assert not (tmp_path / "m").exists()


def test_help_imports_no_torch():
    code = "import sys, cutline.cli.train; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
