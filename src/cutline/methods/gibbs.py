"""Algorithm 1 of the emotion paper (ConZIC): from masks, keep the best word at each slot."""

from cutline.options import Options
from cutline.search.sampling.sampler import Sampler


def build(options: Options) -> Sampler:
    return Sampler(options)
