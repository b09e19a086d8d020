import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.search.sampling.leapfrog import leapfrog, refreshed


def double_well(position):
    return (position**4 / 4 - position**2 / 2).sum(1), position**3 - position


def state(seed):
    return torch.randn(2, 3, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


@settings(max_examples=30)
@given(st.integers(0, 1000), st.floats(0.001, 0.1), st.integers(0, 30), st.floats(0.5, 4))
def test_it_is_reversible(seed, size, steps, mass):
    position, momentum = state(seed)
    there = leapfrog(double_well, position, momentum, size, steps, mass)
    back = leapfrog(double_well, there.position, -there.momentum, size, steps, mass)
    torch.testing.assert_close(back.position, position)
    torch.testing.assert_close(-back.momentum, momentum)
    torch.testing.assert_close(back.energy_error, -there.energy_error)


def test_the_energy_error_falls_with_the_square_of_the_step():
    coarse, fine, finer = (
        leapfrog(double_well, *state(0), 1 / steps, steps, 2.0).energy_error
        for steps in (20, 40, 80)
    )
    assert (coarse / fine).tolist() == pytest.approx([4] * 3, rel=0.02)
    assert (fine / finer).tolist() == pytest.approx([4] * 3, rel=0.02)


def test_it_follows_a_harmonic_oscillator():
    position, momentum = state(1)
    end = leapfrog(lambda x: (x.square().sum(1) / 2, x), position, momentum, 0.01, 100, 4.0)
    angle = torch.tensor(0.5)
    expected = position * angle.cos() + momentum / 2 * angle.sin()
    torch.testing.assert_close(end.position, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_refreshing_keeps_the_spread(share):
    momentum, noise = torch.randn(2, 50_000, generator=torch.Generator().manual_seed(0))
    mixed = refreshed(momentum, noise, share)
    assert float(mixed.std()) == pytest.approx(1, abs=0.02)
    assert float((mixed * momentum).mean()) == pytest.approx((1 - share) ** 0.5, abs=0.02)
