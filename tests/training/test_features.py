import pytest
import torch
import transformers
from PIL import Image

from cutline import CutlineError
from cutline.training.encoders import load_encoder, stack_features
from cutline.training.features import content_keys, image_features


def features_and_work(encoder, paths):
    """The features, and how many images had to be encoded for them."""
    counts = []
    with encoder.register_forward_hook(lambda _, __, output: counts.append(len(output))):
        return image_features(encoder, content_keys(paths, print), print)[1], sum(counts)


def test_the_cache_notices_a_changed_image_or_encoder(make_encoder, paint, tmp_path):
    paths = [paint(tmp_path / f"{colour}.bmp", colour) for colour in ("red", "green")]
    name = make_encoder(tmp_path / "encoder")
    first, work = features_and_work(load_encoder(name, 2), paths)
    assert (first.shape, work) == ((2, 5, 16), 2)

    paths[0] = paths[0].rename(tmp_path / "moved.bmp")
    again, work = features_and_work(load_encoder(name, 2), paths)
    assert (torch.equal(again, first), work) == (True, 0)

    paint(paths[1], "blue")  # The same name and size.
    changed, work = features_and_work(load_encoder(name, 2), paths)
    assert (torch.equal(changed[1], first[1]), work) == (False, 1)

    make_encoder(tmp_path / "encoder", seed=1)
    assert features_and_work(load_encoder(name, 2), paths)[1] == 2


def test_regions_run_row_by_row_and_skip_the_class_token():
    patches = torch.tensor([99.0, *range(16)]).view(1, 17, 1)
    features = stack_features(torch.tensor([[7.0]]), patches, grid=2)
    assert features.flatten().tolist() == [7.0, 2.5, 4.5, 10.5, 12.5]


def test_resnet_gives_the_vector_of_its_last_layer(photo):
    encoder = load_encoder("microsoft/resnet-18", 4, "cpu", exact=True)
    pixels = encoder.prepare(Image.open(photo).convert("RGB"))[None]
    classifier = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-18")
    label = classifier.classifier(encoder(pixels)[:, 0]).argmax().item()
    assert "cat" in classifier.config.id2label[label]


TOWER = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = {**TOWER, "image_size": 32, "patch_size": 8, "intermediate_size": 16}
BOTH = {"vision_config": VISION, "text_config": {**TOWER, "intermediate_size": 16}}


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("ViTForImageClassification", VISION),
        ("Dinov2Model", VISION),
        ("ConvNextModel", {"num_stages": 2, "hidden_sizes": [8, 16], "depths": [1, 1]}),
        ("SiglipModel", BOTH),
        ("CLIPModel", BOTH),
    ],
)
def test_other_image_models_load_alike_each_time_and_can_learn(kind, config, tmp_path):
    kind = getattr(transformers, kind)
    kind(kind.config_class(**config)).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"size": {"height": 32, "width": 32}}')
    first, second = (load_encoder(str(tmp_path), 2, "cpu", trainable=True) for _ in range(2))
    pixels = first.prepare(Image.radial_gradient("L").convert("RGB"))[None]
    features = first(pixels)
    assert features.shape == (1, 5, 16)
    assert features.requires_grad
    assert torch.equal(features, second(pixels))
    assert first.fingerprint == second.fingerprint


def test_a_language_model_is_no_encoder(tmp_path):
    transformers.BertModel(transformers.BertConfig(**TOWER)).save_pretrained(tmp_path)
    with pytest.raises(CutlineError, match="not an image model"):
        load_encoder(str(tmp_path), 2)
