"""The device and the precision, chosen in one place."""

import torch

from cutline.errors import CutlineError


def choose_device(name: str = "auto") -> torch.device:
    counts = {"cuda": torch.cuda.device_count(), "mps": torch.mps.device_count(), "cpu": 1}
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    device = torch.device(name)
    if (device.index or 0) >= counts[device.type]:
        raise CutlineError(f"--device {name}: PyTorch finds no such device here; try --device cpu")
    return device


def choose_dtype(device: torch.device, exact: bool = False) -> torch.dtype:
    """The fastest precision that the hardware has. Emulated bfloat16 is slower than float32."""
    if exact:
        return torch.float32
    if device.type == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    return torch.float16
