"""The encoder layers that SigLIP and CLIP share, run with less work than their own forward."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_QUICK_GELU_SCALE = 1.702
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()


def encode(
    layers: Sequence[Any],
    hidden: Tensor,
    *,
    visible: Tensor | None = None,
    pooled: Tensor | None = None,
) -> Tensor:
    """Run the layers. `visible` (row, asking position, seen position) limits the attention.

    With `pooled` (some positions for each row), only those positions are returned, and the last
    layer computes nothing else.
    """
    bias = None if visible is None else visible[:, None].to(hidden.dtype).log()
    for layer in layers[:-1]:
        hidden = _layer(layer, hidden, bias, None)
    return _layer(layers[-1], hidden, bias, pooled)


def _layer(layer: Any, hidden: Tensor, bias: Tensor | None, pooled: Tensor | None) -> Tensor:
    attention = layer.self_attn
    asking = normed = layer.layer_norm1(hidden)
    if pooled is not None:
        rows = torch.arange(len(hidden), device=hidden.device)[:, None]
        hidden, asking = hidden[rows, pooled], normed[rows, pooled]
        if bias is not None:
            bias = bias.expand(len(hidden), -1, -1, -1)[rows, 0, pooled][:, None]
    query, key, value = (
        linear(projection, source).unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)
        for projection, source in (
            (attention.q_proj, asking),
            (attention.k_proj, normed),
            (attention.v_proj, normed),
        )
    )
    mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=bias)
    hidden = linear(attention.out_proj, mixed.transpose(1, 2).flatten(2)).add_(hidden)
    return _feed_forward(layer.mlp, layer.layer_norm2(hidden)).add_(hidden)


def pool_patches(head: Any, patches: Tensor) -> Tensor:
    """SigLIP's attention pooling. Its one query is folded into the weights, so that no patch
    is projected: PyTorch's own layer takes longer here than the whole tower."""
    attention = head.attention
    heads = attention.num_heads
    to_query, to_key, to_value = attention.in_proj_weight.unflatten(0, (3, heads, -1))
    query_bias, _, value_bias = attention.in_proj_bias.view(3, heads, -1)
    query = (to_query @ head.probe.flatten() + query_bias) / attention.head_dim**0.5
    weights = functional.linear(patches, torch.einsum("hd,hdf->hf", query, to_key)).softmax(1)
    values = torch.einsum("bhf,hdf->bhd", weights.transpose(1, 2) @ patches, to_value)
    pooled = linear(attention.out_proj, (values + value_bias).flatten(1))
    return pooled + _feed_forward(head.mlp, head.layernorm(pooled))


@torch.no_grad()
def fold_quick_gelu(model: nn.Module) -> None:
    """CLIP's activation is SiLU of a scaled input. With the scale moved into the weights, it
    takes one pass over memory instead of three, or none where oneDNN fuses it."""
    mlps: list[Any] = [part for name, part in model.named_modules() if name.endswith(".mlp")]
    for mlp in mlps:
        if mlp.config.hidden_act == "quick_gelu":
            mlp.fc1.weight *= _QUICK_GELU_SCALE
            mlp.fc1.bias *= _QUICK_GELU_SCALE
            mlp.fc2.weight /= _QUICK_GELU_SCALE
            mlp.activation_fn = nn.SiLU()


def _feed_forward(mlp: Any, hidden: Tensor) -> Tensor:
    if _suits_onednn(hidden):
        if isinstance(mlp.activation_fn, nn.SiLU):
            return linear(mlp.fc2, _onednn(mlp.fc1, hidden, "swish"))
        if mlp.config.hidden_act == "gelu_pytorch_tanh":
            return linear(mlp.fc2, _onednn(mlp.fc1, hidden, "gelu", "tanh"))
    return linear(mlp.fc2, mlp.activation_fn(linear(mlp.fc1, hidden)))


def linear(layer: Any, hidden: Tensor) -> Tensor:
    output: Tensor = _onednn(layer, hidden) if _suits_onednn(hidden) else layer(hidden)
    return output


def _suits_onednn(hidden: Tensor) -> bool:
    """oneDNN fuses the activation, and on AMD processors doubles the speed of float32."""
    return _HAS_ONEDNN and hidden.is_cpu and not torch.is_grad_enabled()


def _onednn(layer: Any, hidden: Tensor, activation: str = "none", variant: str = "") -> Tensor:
    output: Tensor = torch.ops.mkldnn._linear_pointwise(
        hidden, layer.weight, layer.bias, activation, [], variant
    )
    return output
