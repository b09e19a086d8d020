import pytest
import torch
from torch import nn
from torch.nn import functional

from cutline.search.decoding import Prefixes
from cutline.training.batches import Rows
from cutline.training.loop import cross_entropy
from cutline.training.model import build_network
from cutline.training.network import Shape
from cutline.training.vocabulary import PAD, Vocabulary

CAPTIONS = [["a b c a", "b"], ["c c a b b a", "a c", "b a c"], ["a"]]
VOCABULARY = Vocabulary.learn(["a b c"])
SHAPES = [
    ("lstm", 0),
    ("conditioned-lstm", 0),
    ("attention", 4),
    ("transformer", 4),
    ("transformer", 0),
]


def made(arch, regions):
    torch.manual_seed(0)
    network = build_network(Shape(arch, len(VOCABULARY), 6, regions, 8, 2, 10)).eval()
    return network, torch.randn(len(CAPTIONS), 1 + regions, 6)


def summed_loss(network, features):
    [batch] = Rows(CAPTIONS, VOCABULARY, 10, network.captions_a_row).in_order(100)
    return functional.cross_entropy(*network(features[batch.images], batch), reduction="sum")


def stepwise_loss(network, features):
    """Every caption at once through the decoding path, with the rows reordered at each step."""
    rows = [(at, VOCABULARY.encode(x, 10)[1:]) for at, texts in enumerate(CAPTIONS) for x in texts]
    step, total = network.next_words(features), 0
    parents = [image for image, _ in rows]
    for length in range(max(len(ids) for _, ids in rows)):
        tokens = torch.tensor([ids[:length] for _, ids in rows], dtype=torch.long)
        images = torch.tensor([image for image, _ in rows])
        logits = step(Prefixes(tokens, images, torch.tensor(parents))).logits
        targets = torch.tensor([ids[length] for _, ids in rows])
        total = total + functional.cross_entropy(logits, targets, reduction="sum")
        parents = [at for at, (_, ids) in enumerate(rows) if len(ids) > length + 1][::-1]
        rows = [rows[at] for at in parents]
    return total


@pytest.mark.parametrize(("arch", "regions"), SHAPES)
def test_training_and_decoding_agree_in_loss_and_gradients(arch, regions):
    network, features = made(arch, regions)
    weights = list(network.parameters())
    together, apart = summed_loss(network, features), stepwise_loss(network, features)
    torch.testing.assert_close(together, apart)
    torch.testing.assert_close(
        torch.autograd.grad(together, weights),
        torch.autograd.grad(apart, weights),
        atol=1e-4,
        rtol=1e-4,
    )


def test_the_conditioned_lstm_is_torchs_lstm_over_word_and_image_joined():
    network, features = made("conditioned-lstm", 0)
    plain = nn.LSTM(8 + 6, 8, batch_first=True)

    def reordered(weights):
        let_in, keep, let_out, candidate = weights.chunk(4)
        return torch.cat([let_in, keep, candidate, let_out])

    plain.load_state_dict(
        {
            "weight_ih_l0": reordered(
                torch.cat([network.from_word.weight, network.from_image.weight], 1)
            ),
            "weight_hh_l0": reordered(network.from_state.weight),
            "bias_ih_l0": reordered(network.from_word.bias),
            "bias_hh_l0": torch.zeros(32),
        }
    )
    [batch] = Rows(CAPTIONS, VOCABULARY, 10).in_order(100)
    images = features[batch.images].expand(-1, batch.inputs.shape[1], -1)
    logits = network.head(plain(torch.cat([network.embedding(batch.inputs), images], 2))[0])
    expected = functional.cross_entropy(logits.mT, batch.targets, ignore_index=PAD, reduction="sum")
    torch.testing.assert_close(summed_loss(network, features), expected)


@pytest.mark.parametrize(("arch", "regions"), SHAPES)
def test_only_the_baseline_ignores_the_image(arch, regions):
    network, features = made(arch, regions)
    assert (summed_loss(network, features) == summed_loss(network, -features)) == (arch == "lstm")


@pytest.mark.parametrize("layout", [(1, False), (1, True), (2, False), (5, True)])
def test_an_epoch_holds_each_token_once_with_its_own_image(layout):
    rows = Rows(CAPTIONS, VOCABULARY, 10, *layout)
    batches = list(rows.shuffled(2))
    seen = [
        (image, token)
        for batch in batches
        for image, row in zip(batch.images.tolist(), batch.targets.tolist(), strict=True)
        for token in row
        if token != PAD
    ]
    expected = [
        (image, token)
        for image, texts in enumerate(CAPTIONS)
        for text in texts
        for token in VOCABULARY.encode(text, 10)[1:]
    ]
    assert sorted(seen) == sorted(expected)
    assert len(batches) == rows.steps(2)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_loss_and_its_gradient_are_torchs(smoothing):
    logits, targets = torch.randn(5, 7, requires_grad=True), torch.tensor([0, 3, 3, 6, 1])
    loss, gradient = cross_entropy(logits.detach(), targets, smoothing)
    functional.cross_entropy(logits, targets, label_smoothing=smoothing).backward()
    torch.testing.assert_close(loss, functional.cross_entropy(logits, targets))
    torch.testing.assert_close(gradient, logits.grad)
