"""A trained captioner, and the folder of JSON and safetensors that holds it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from cutline.errors import CutlineError
from cutline.search.rules import Rules
from cutline.storage import replacing
from cutline.training.encoders import Encoder, load_encoder
from cutline.training.lstm import Lstm
from cutline.training.network import Network, Shape
from cutline.training.projection import project
from cutline.training.transformer import Transformer
from cutline.training.vocabulary import Vocabulary
from cutline.training.writing import Writer

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS = "captioner.json", "captioner.safetensors"
_ECHO_COST = 3.0  # A blend of sentences stresses their shared word: "a bar at a bar".
_SAME_ENCODER = 0.98  # Cosine. Another precision stays far above it, another model far below.


def build_network(shape: Shape, dropout: float = 0.0, noise: float = 0.0) -> Network:
    return (Transformer if shape.arch == "transformer" else Lstm)(shape, dropout, noise)


@torch.no_grad()
def probe(encoder: Encoder) -> Tensor:
    """The encoder's vector for a fixed picture, by which a model knows it again."""
    ramp = Image.linear_gradient("L")
    picture = Image.merge("RGB", (ramp, ramp.rotate(90), Image.radial_gradient("L")))
    vector: Tensor = encoder(encoder.prepare(picture)[None])[0, 0]
    return vector.cpu()


def prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    start = f"{prefix}."
    return {name[len(start) :]: x for name, x in tensors.items() if name.startswith(start)}


def write_tensors(path: Path, tensors: dict[str, Tensor], **metadata: str) -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(stored, metadata or None))


@dataclass
class TrainedModel:
    network: Network
    vocabulary: Vocabulary
    encoder_name: str
    grid: int
    probe: Tensor
    encoder_weights: dict[str, Tensor] = field(default_factory=dict)  # If it was fine-tuned.
    memory: Tensor | None = None  # Sentence vectors, if it learned from text alone.
    record: dict[str, Any] = field(default_factory=dict)  # How it was trained.

    def inputs(self, features: Tensor) -> Tensor:
        """What the network takes, from an encoder's features."""
        shape = self.network.shape
        if self.memory is not None:
            return project(features, self.memory, shape.feature_size)
        return features[:, : 1 + shape.regions].to(self.network.mean.device)

    def writer(self, rules: Rules) -> Writer:
        cost = 0.0 if self.memory is None else _ECHO_COST
        return Writer(self.network, self.vocabulary, rules, cost)

    def load_encoder(self, device: str = "auto", exact: bool = False) -> Encoder:
        tuned = bool(self.encoder_weights)
        encoder = load_encoder(self.encoder_name, self.grid, device, trainable=tuned, exact=exact)
        changed = CutlineError(f"{self.encoder_name} is not the encoder that this model learned on")
        if tuned:
            try:
                encoder.load_state_dict(self.encoder_weights)
            except RuntimeError:
                raise changed from None
        seen = probe(encoder)
        if (
            seen.shape != self.probe.shape
            or torch.cosine_similarity(seen, self.probe, 0) < _SAME_ENCODER
        ):
            raise changed
        return encoder

    def save(self, folder: Path) -> None:
        tensors = {
            **prefixed("network", self.network.state_dict()),
            **prefixed("encoder", self.encoder_weights),
            **({} if self.memory is None else {"memory": self.memory.half()}),
            "probe": self.probe,
        }
        description = {
            "format_version": FORMAT_VERSION,
            "shape": asdict(self.network.shape),
            "encoder": self.encoder_name,
            "grid": self.grid,
            "training": self.record,
            "vocabulary": self.vocabulary.words,
        }
        with replacing(folder / DESCRIPTION) as partial:
            partial.write_text(json.dumps(description, indent=1) + "\n", encoding="utf-8")
            write_tensors(folder / WEIGHTS, tensors)

    @classmethod
    def load(cls, folder: str | Path, device: torch.device | str = "cpu") -> "TrainedModel":
        folder = Path(folder).expanduser()
        if not (folder / DESCRIPTION).is_file():
            raise CutlineError(
                f"{folder}: not a finished model of `cutline train`: no {DESCRIPTION}"
            )
        try:
            about = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8-sig"))
            if about["format_version"] > FORMAT_VERSION:
                raise CutlineError(f"{folder}: made by a newer Cutline; upgrade to open it")
            tensors = load_file(folder / WEIGHTS)
            with torch.device("meta"):  # Nothing is allocated on the word of the JSON alone.
                network = build_network(Shape(**about["shape"]))
            network.load_state_dict(under("network", tensors), assign=True)
            if len(about["vocabulary"]) != network.shape.words:
                raise ValueError("its vocabulary does not fit its weights")
            return cls(
                network.to(device).eval().requires_grad_(False),
                Vocabulary(about["vocabulary"]),
                about["encoder"],
                about["grid"],
                tensors["probe"],
                under("encoder", tensors),
                tensors["memory"].to(device).float() if "memory" in tensors else None,
                about["training"],
            )
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            cause = " ".join(str(error).split())[:200]
            raise CutlineError(f"{folder}: the model is damaged ({cause})") from error
