"""The epochs of a run: early stopping, the best weights, and going on after a kill."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from cutline.errors import CutlineError
from cutline.training.data import Log
from cutline.training.loop import Epoch, Trainer, best_epoch, has_stalled
from cutline.training.model import DESCRIPTION, WEIGHTS, prefixed, under, write_tensors

CHECKPOINT, CURVES = "checkpoint.safetensors", "curves.png"
_CHECKPOINT_VERSION = "1"


@contextmanager
def claim(folder: Path, overwrite: bool) -> Iterator[None]:
    """Hold the output folder for one run, refusing one whose files that run would replace."""
    if folder.exists() and not folder.is_dir():
        raise CutlineError(f"{folder}: is a file, and a model is a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CutlineError(f"{folder}: another run is training into this folder") from None
    try:
        taken = [name for name in (DESCRIPTION, WEIGHTS, CURVES) if (folder / name).exists()]
        if taken and not overwrite:
            raise CutlineError(f"{folder}: holds {taken[0]}; choose another -o or add --overwrite")
        yield
    finally:
        lock.release()
        (folder / ".lock").unlink(missing_ok=True)
        if not any(folder.iterdir()):
            folder.rmdir()


def fit(
    trainer: Trainer, folder: Path, run: str, *, seed: int, patience: int, overwrite: bool, log: Log
) -> list[Epoch]:
    """Train, and leave the best epoch's weights in place. `run` names the data and settings."""
    history, best = _resume(trainer, folder / CHECKPOINT, run, overwrite)
    if history:
        log(f"resuming after epoch {len(history)}")
    while len(history) < trainer.recipe.epochs:
        if history and has_stalled(history, patience):
            log(f"stopping early: nothing has improved for {patience} epochs")
            break
        number, started = len(history) + 1, time.perf_counter()
        torch.manual_seed(seed + (number << 32) + number)  # A resumed run draws the same numbers.
        loss = trainer.train_epoch(number)
        with trainer.averaged():
            scores = (*trainer.teacher_forced(), trainer.free_cider())
            history.append(Epoch(number, loss, *scores, time.perf_counter() - started))
            if best_epoch(history) is history[-1]:
                weights = trainer.trained.state_dict()
                best = {name: each.to("cpu", copy=True) for name, each in weights.items()}
        _save(trainer, folder / CHECKPOINT, run, history, best)
        log(str(history[-1]))
    trainer.trained.load_state_dict(best)
    return history


def _save(
    trainer: Trainer, path: Path, run: str, history: list[Epoch], best: dict[str, Tensor]
) -> None:
    tensors = prefixed("last", trainer.trained.state_dict()) | prefixed("best", best)
    for place, state in trainer.optimizer.state_dict()["state"].items():
        tensors |= prefixed(f"optimizer.{place}", state)
    epochs = json.dumps([asdict(epoch) for epoch in history])
    write_tensors(path, tensors, format_version=_CHECKPOINT_VERSION, run=run, history=epochs)


def _resume(
    trainer: Trainer, path: Path, run: str, overwrite: bool
) -> tuple[list[Epoch], dict[str, Tensor]]:
    if not path.exists():
        return [], {}
    try:
        with safe_open(path, "pt") as file:
            about = file.metadata() or {}
    except SafetensorError:
        about = {}
    if about.get("run") != run:
        if overwrite:
            return [], {}
        raise CutlineError(
            f"{path.parent}: holds an unfinished run with other data or settings; repeat its "
            "command to resume it, or add --overwrite"
        )
    tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
    trainer.trained.load_state_dict(under("last", tensors))
    states: dict[int, dict[str, Tensor]] = {}
    for name, tensor in under("optimizer", tensors).items():
        place, key = name.split(".")
        states.setdefault(int(place), {})[key] = tensor
    trainer.optimizer.load_state_dict({**trainer.optimizer.state_dict(), "state": states})
    return [Epoch(**epoch) for epoch in json.loads(about["history"])], under("best", tensors)
