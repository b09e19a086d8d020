import numpy as np
import pytest
import torch

from cutline.search.sampling.chains import Visit
from cutline.search.sampling.leapfrog import leapfrog
from cutline.search.sampling.potential import SoftSentences

QUICK = {"candidates": 20, "traced": True, "exact": True, "length": 5, "stop_early": False}


def potential_of(captioner, photos):
    method = captioner.method
    groups = method.search([captioner.read(photo) for photo in photos])
    visits = [Visit(chain, slot) for [chain] in groups for slot in chain.slots if not slot.fixed]
    pools = method.proposer(visits, 20, check_present=False)
    return SoftSentences(visits, pools, method.words, method.matcher, method.recipe)


@pytest.mark.parametrize("lm", ["bert", "roberta"])
@pytest.mark.parametrize("weights", [(1, 0), (0, 0.1)], ids=["language model", "matcher"])
def test_the_gradient_agrees_with_finite_differences(tiny_captioner, photos, lm, weights):
    options = {"fluency_weight": weights[0], "image_weight": weights[1], "sweeps": 1}
    potential = potential_of(tiny_captioner("hmc", lm, **options, **QUICK), photos[:2])
    _, gradient = potential(potential.start)
    assert gradient.norm(dim=-1).min() > 0
    direction = gradient / gradient.norm(dim=(1, 2), keepdim=True)
    for way in (direction, direction.abs()):
        ahead, behind = (potential.energy(potential.start + step * way) for step in (4e-3, -4e-3))
        slope = (gradient * way).sum((1, 2))
        scale = float(gradient.norm())
        torch.testing.assert_close((ahead - behind) / 8e-3, slope, rtol=0, atol=0.01 * scale)


def test_the_language_model_passes_a_gradient_from_word_to_word(tiny_captioner, photo):
    captioner = tiny_captioner("hmc", image_weight=0, sweeps=1, **QUICK)
    potential = potential_of(captioner, [photo])
    _, whole = potential(potential.start)
    potential._lm_sources.fill_(-1)  # Now each word only has its own probability.
    assert (whole - potential(potential.start)[1]).norm() > 0.01 * whole.norm()


def test_leapfrog_retraces_its_path_through_both_models(tiny_captioner, photo):
    potential = potential_of(tiny_captioner("hmc", image_weight=0.1, sweeps=1, **QUICK), [photo])
    kick = torch.randn(potential.start.shape, generator=torch.Generator().manual_seed(0))
    there = leapfrog(potential, potential.start, kick, 0.02, 5, 1.0)
    back = leapfrog(potential, there.position, -there.momentum, 0.02, 5, 1.0)
    assert (there.position - potential.start).norm() > 0.5
    torch.testing.assert_close(back.position, potential.start, atol=1e-3, rtol=0)


def test_the_filter_adapts_and_both_tests_are_traced(tiny_captioner, photo):
    traces = [
        tiny_captioner("hmc", filter_mass=mass, sweeps=3, **QUICK).caption(photo).trace
        for mass in (0.3, 0.9)
    ]
    narrow, wide = ([step.scores["scored"] for step in trace] for trace in traces)
    assert np.mean(narrow) < np.mean(wide) < 20
    assert len(set(wide)) > 1
    assert {step.accepted for step in traces[0]} == {True, False}
    assert {"energy_error", "trajectory_accepted"} <= set(traces[0][0].scores)


def test_a_trajectory_that_loses_its_energy_is_rejected(tiny_captioner, photo):
    for size, accepted in ((1e-4, 1), (3.0, 0)):
        trace = tiny_captioner("hmc", step_size=size, sweeps=1, **QUICK).caption(photo).trace
        assert trace[0].scores["trajectory_accepted"] == accepted


@pytest.mark.parametrize("refresh", [0.1, 1.0])
def test_partial_refresh_carries_momentum_over(tiny_captioner, photo, monkeypatch, refresh):
    kicks = []

    def recording(potential, position, momentum, *rest):
        kicks.append(momentum.flatten())
        return leapfrog(potential, position, momentum, *rest)

    monkeypatch.setattr("cutline.search.sampling.dynamics.leapfrog", recording)
    tiny_captioner("hmc", refresh=refresh, step_size=1e-5, sweeps=2, **QUICK).caption(photo)
    assert float(torch.cosine_similarity(*kicks, dim=0)) == pytest.approx(
        (1 - refresh) ** 0.5, abs=0.25
    )


def test_growth_is_that_of_progressive(tiny_captioner, photo):
    trace = tiny_captioner("hmc", growth=True, **{**QUICK, "length": None}).caption(photo).trace
    assert list(dict.fromkeys(len(step.sentence.split()) - 1 for step in trace)) == [5, 8, 10]
