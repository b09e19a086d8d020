from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public data sets, which are not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def photos():
    """Real photos that scikit-image ships: a cat, a cup of coffee, a rocket, an astronaut."""
    import skimage

    folder = Path(skimage.__file__).parent / "data"
    return [folder / name for name in ("chelsea.png", "coffee.png", "rocket.jpg", "astronaut.png")]


@pytest.fixture(scope="session")
def photo(photos):
    return photos[0]


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """The folder of a small CLIP with random weights, whose tokenizer splits many words."""
    from benchmarks.random_models import save_clip
    from cutline.english.words import package_lines

    words = package_lines("phrasebook/sentences/things.txt")
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    return save_clip(tmp_path_factory.mktemp("clip"), words, 2000, num_hidden_layers=2, **shape)
