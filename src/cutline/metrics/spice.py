"""SPICE (Anderson et al. 2016), by running its authors' Java program."""

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cutline.errors import CutlineError
from cutline.metrics.installed import scorer_folder
from cutline.metrics.statistics import Statistics, mean

_PARSER = ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar")
# SPICE formats its output with the JavaScript engine that Java 15 removed.
_NEWEST_JAVA = 14


def spice_command() -> list[str]:
    """How to start SPICE, or an error that says what to install."""
    folder = scorer_folder("spice")
    if not all((folder / "lib" / jar).is_file() for jar in _PARSER):
        raise CutlineError(
            "SPICE needs Java 8 to 14 and Stanford's parser: fetch the parser with "
            "python -m pycocoevalcap.spice.get_stanford_models"
        )
    java = shutil.which("java")
    if java is None or _version(java) > _NEWEST_JAVA:
        raise CutlineError("SPICE needs Java 8 to 14 first on the PATH: install OpenJDK 11")
    return [java, "-Xmx8G", "-jar", str(folder / "spice-1.0.jar")]


def _version(java: str) -> int:
    """The major version; Java 8 and older call themselves 1."""
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace")
    version = re.search(r'version "(\d+)', answer.stderr)
    return int(version[1]) if version else 0


def spice_statistics(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Statistics:
    items = [
        {"image_id": image, "test": candidate, "refs": list(group)}
        for image, (candidate, group) in enumerate(zip(candidates, references, strict=True))
    ]
    with TemporaryDirectory() as folder:
        given, scored = Path(folder, "captions.json"), Path(folder, "scores.json")
        given.write_text(json.dumps(items), encoding="ascii")
        command = [*spice_command(), str(given), "-out", str(scored), "-silent"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if run.returncode or not scored.is_file():
            cause = re.search(r".*(Exception|Error).*|.*\s*\Z", run.stderr)
            raise CutlineError(f"SPICE failed: {cause[0].strip() if cause else run.returncode}")
        rows = json.loads(scored.read_bytes())
    scores = {int(row["image_id"]): row["scores"]["All"]["f"] for row in rows}
    if missing := sum(scores.get(image) is None for image in range(len(items))):
        raise CutlineError(f"SPICE gave no score for {missing:,} of {len(items):,} images")
    return mean([float(scores[image]) for image in range(len(items))])
