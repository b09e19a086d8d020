"""When each slot is visited: the stages of a search, and the order within a sweep."""

from typing import NamedTuple

from cutline.options.recipes import Recipe
from cutline.search.sampling.chains import Chain, Slot

Turn = tuple[Slot, Slot | None]  # A slot to fill, and a neighbour to mask with it.


class Stage(NamedTuple):
    sweeps: int
    share: float = 1.0  # Of the free slots.
    blur: tuple[int, float] | None = None  # Kernel width and sigma.


def stages_of(recipe: Recipe) -> list[Stage]:
    early = [
        Stage(
            sweeps,
            recipe.stage_share[at] if recipe.growth else 1.0,
            (recipe.blur_kernel[at], recipe.blur_sigma[at]) if recipe.blur else None,
        )
        for at, sweeps in enumerate(recipe.stage_sweeps)
    ]
    return [*early, Stage(recipe.sweeps)]


def hold_back(chain: Chain, stages: list[Stage]) -> None:
    """Leave random slots out of the early stages, so that later ones insert them as masks."""
    free = chain.permuted([slot for slot in chain.layout if not slot.fixed])
    sizes = [max(1, round(stage.share * len(free))) for stage in stages]
    for place, slot in enumerate(free):
        slot.stage = sum(place >= size for size in sizes)


def turns(chain: Chain, order: str) -> list[Turn]:
    """One sweep. Masks come first, so that no order leaves one behind."""
    slots = chain.slots
    free = [slot for slot in slots if not slot.fixed]
    if order in ("shuffle", "random"):
        free.sort(key=chain.shuffled.index)
    masks = [slot for slot in free if not slot.word]
    if order == "random":
        drawn = chain.random.choice(len(free), len(free) - len(masks))
        return [(slot, None) for slot in (*masks, *(free[at] for at in drawn))]
    sweep: list[Turn] = [(slot, None) for slot in free]
    if order == "span":
        for at in range(0, len(free) - 1, 2):
            if slots.index(free[at]) + 1 == slots.index(free[at + 1]):
                sweep[at] = (free[at], free[at + 1])
    inserted = masks if len(masks) < len(free) else []
    return [*((slot, None) for slot in inserted), *sweep]
