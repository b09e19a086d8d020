"""Finding other people's tables and programs, which Cutline uses where they are installed."""

from importlib.util import find_spec
from pathlib import Path

from cutline.errors import require_extra


def scorer_folder(metric: str) -> Path:
    """The metric's folder in pycocoevalcap. Cutline's extra that installs it has the same name."""
    require_extra("pycocoevalcap", metric)
    spec = find_spec("pycocoevalcap")
    assert spec and spec.submodule_search_locations
    return Path(next(iter(spec.submodule_search_locations))) / metric
