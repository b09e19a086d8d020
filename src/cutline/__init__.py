"""Caption images with frozen pretrained models, train small captioners, and score captions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cutline.errors import CutlineError, ImageError
from cutline.results import Caption

if TYPE_CHECKING:
    from cutline.captioner import Captioner, caption
    from cutline.jobs.run import caption_files
    from cutline.metrics.evaluation import evaluate
    from cutline.training.run import train

__all__ = [
    "Caption",
    "Captioner",
    "CutlineError",
    "ImageError",
    "caption",
    "caption_files",
    "evaluate",
    "train",
]

# Imported on first use, so that `import cutline` and `--help` stay instant.
_HOMES = {
    "Captioner": "cutline.captioner",
    "caption": "cutline.captioner",
    "caption_files": "cutline.jobs.run",
    "evaluate": "cutline.metrics.evaluation",
    "train": "cutline.training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
