"""Algorithm 2 of the emotion paper: `gibbs` in stages, from short and blurred to long and sharp.

Its stages and weights are in `options/recipes.py`.
"""

from cutline.methods.gibbs import build

__all__ = ["build"]
