from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.downloads"]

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


@pytest.fixture(scope="session")
def tiny_lms(tmp_path_factory):
    """Folders of a small BERT, RoBERTa and GPT-2, with random weights and real tokenizers."""
    from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

    from benchmarks.random_models import save_lm

    masked = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    masked |= {"num_hidden_layers": 1}
    models = {
        "bert": (AutoModelForMaskedLM, "google-bert/bert-base-uncased", masked),
        "roberta": (AutoModelForMaskedLM, "FacebookAI/roberta-base", masked),
        "gpt2": (AutoModelForCausalLM, "distilbert/distilgpt2", {"n_embd": 24, "n_layer": 2}),
    }
    return {
        key: save_lm(tmp_path_factory.mktemp(key), kind, name, initializer_range=0.3, **shape)
        for key, (kind, name, shape) in models.items()
    }


@pytest.fixture(scope="session")
def tiny_captioner(tiny_clip, tiny_lms):
    """Makes a sampler's captioner on the small models."""
    from cutline import Captioner

    def make(method, lm=None, **options):
        lm = tiny_lms[lm or ("gpt2" if method == "zerocap" else "bert")]
        return Captioner(**{"matcher": tiny_clip, "device": "cpu", **options}, method=method, lm=lm)

    return make
