"""Fetching pretrained weights: quietly, from disk first, with errors that say what to do."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers.utils import logging

from cutline.errors import CutlineError

_LOAD_ERRORS = (OSError, ValueError, RuntimeError, TypeError, SafetensorError)


def load_pretrained(kind: Any, name: str, **settings: Any) -> Any:
    """`kind.from_pretrained(name)`, which touches the network only if the files are not here."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with suppress(*_LOAD_ERRORS):
        return kind.from_pretrained(name, local_files_only=True, **settings)
    logging.enable_progress_bar()
    try:
        return kind.from_pretrained(name, **settings)
    except _LOAD_ERRORS as error:
        cause = str(error).strip().split("\n")[0]
        advice = (
            "The folder must hold a Hugging Face model of the right kind."
            if Path(name).is_dir()
            else "Check the name and the connection to huggingface.co, or fetch it elsewhere "
            f"with `hf download {name} --local-dir FOLDER` and give that folder in its place."
        )
        raise CutlineError(f"cannot load the model {name}. {advice} ({cause})") from error
    finally:
        logging.disable_progress_bar()


def load_frozen(
    kind: Any, name: str, device: torch.device, dtype: torch.dtype, **settings: Any
) -> Any:
    """A model ready for inference. Gradients can still flow to its inputs."""
    model, report = load_pretrained(kind, name, dtype=dtype, output_loading_info=True, **settings)
    if report["missing_keys"]:  # They would be filled at random, and the results be noise.
        missing = min(report["missing_keys"])
        raise CutlineError(f"the model {name} is of the wrong kind: it has no weights {missing}")
    return model.to(device).eval().requires_grad_(False)
