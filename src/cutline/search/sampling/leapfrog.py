"""Hamiltonian dynamics on any potential, for a batch of independent systems."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

# Positions [systems, ...] to each system's energy [systems], and its gradient.
Potential = Callable[[Tensor], tuple[Tensor, Tensor]]


class Trajectory(NamedTuple):
    position: Tensor
    momentum: Tensor
    energy_error: Tensor  # The change in the Hamiltonian, which exact dynamics would keep at 0.


def leapfrog(
    potential: Potential, position: Tensor, momentum: Tensor, size: float, steps: int, mass: float
) -> Trajectory:
    energy, gradient = potential(position)
    before = energy + kinetic_energy(momentum, mass)
    for _ in range(steps):
        momentum = momentum - size / 2 * gradient
        position = position + size / mass * momentum
        energy, gradient = potential(position)
        momentum = momentum - size / 2 * gradient
    return Trajectory(position, momentum, energy + kinetic_energy(momentum, mass) - before)


def kinetic_energy(momentum: Tensor, mass: float) -> Tensor:
    return momentum.square().flatten(1).sum(1) / (2 * mass)


def refreshed(momentum: Tensor, noise: Tensor, share: float) -> Tensor:
    """Partial refreshment (Horowitz 1991), which keeps the distribution that `noise` has."""
    mixed: Tensor = (1 - share) ** 0.5 * momentum + share**0.5 * noise
    return mixed
