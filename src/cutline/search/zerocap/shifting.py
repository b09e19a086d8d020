"""ZeroCap's step: shift a language model's cache until it predicts words that suit the image."""

from collections.abc import Callable

import torch
from torch import Tensor

from cutline.models.causal import CausalLM
from cutline.options.recipes import Recipe

# From log-probabilities [rows, vocabulary] to the distribution that the matcher would have.
Target = Callable[[Tensor], Tensor]


def shifted_logits(
    lm: CausalLM, last: Tensor, past: Tensor, unshifted: Tensor, target: Target, recipe: Recipe
) -> Tensor:
    """Logits of the token after `last`. `unshifted` has the log-probabilities to stay near."""
    cache = past
    for _ in range(recipe.gradient_steps):
        with torch.enable_grad():
            cache = cache.detach().requires_grad_()
            predicted = lm.read(last, cache)[0].log_softmax(-1)
            with torch.no_grad():
                wanted = target(predicted.detach())
            drift = (predicted.exp() * (predicted - unshifted)).sum()
            loss = recipe.fluency_weight * drift - (wanted * predicted).sum()
            [gradient] = torch.autograd.grad(loss, cache)
        # Each row's keys, and its values, are scaled layer by layer.
        norms = torch.linalg.vector_norm(gradient, dim=(3, 4, 5), keepdim=True) + 1e-15
        cache = cache.detach() - recipe.step_size * gradient / norms**recipe.norm_exponent
    return lm.read(last, cache)[0]
