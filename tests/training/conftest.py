import numpy as np
import pytest
import torch
from PIL import Image
from transformers import ResNetConfig, ResNetModel

import cutline

COLOURS = {"red": (220, 20, 20), "green": (20, 220, 20), "blue": (20, 20, 220)}
FORMS = ("A {} square .", "A {} square on the wall .", "The man's square is {}, and flat")


@pytest.fixture(autouse=True, scope="module")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def paint():
    def paint(path, colour, seed=0):
        noise = np.random.default_rng(seed).integers(-20, 20, (32, 32, 3))
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((noise + COLOURS[colour]).astype(np.uint8)).save(path)
        return path

    return paint


@pytest.fixture(scope="session")
def squares(tmp_path_factory, paint):
    """Thirty plain pictures, each with a sidecar that names its colour."""
    folder = tmp_path_factory.mktemp("squares")
    for number in range(30):
        colour = list(COLOURS)[number % 3]
        image = paint(folder / f"{colour}{number}.png", colour, number)
        image.with_suffix(".txt").write_text("\n".join(form.format(colour) for form in FORMS))
    return folder


@pytest.fixture(scope="session")
def make_encoder():
    def make_encoder(folder, seed=0):
        torch.manual_seed(seed)
        config = ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1], layer_type="basic")
        ResNetModel(config).save_pretrained(folder)
        (folder / "preprocessor_config.json").write_text('{"size": 32}')
        return str(folder)

    return make_encoder


@pytest.fixture(scope="session")
def small(tmp_path_factory, make_encoder):
    """Options under which a run takes about a second."""
    encoder = make_encoder(tmp_path_factory.mktemp("encoder"))
    return {"encoder": encoder, "width": 32, "grid": 2, "learning_rate": 0.01, "epochs": 12}


@pytest.fixture(scope="module")
def model(tmp_path_factory, squares, small, _own_cache):
    """A transformer that has learned the squares."""
    return cutline.train(squares, tmp_path_factory.mktemp("model"), **small).folder
