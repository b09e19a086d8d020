"""Captioning a folder from the page: the command's own job, on a thread."""

import logging
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing
from dataclasses import replace
from typing import Any

from cutline.errors import CutlineError, ImageError
from cutline.jobs.outcomes import Outcome
from cutline.jobs.run import Job
from cutline.options import Options
from cutline.results import Caption
from cutline.web.folder import Folder, Listed
from cutline.web.studio import Studio


class FolderJob:
    def __init__(self, folder: Folder, studio: Studio, options: Options, redo: bool):
        self._folder, self._studio = folder, studio
        if not (paths := folder.captionable()):
            raise CutlineError("the folder has no photos")
        self._job = Job(paths, options, replace(folder.settings, redo=redo), lambda _: self)
        self._finished: list[Listed] = []
        self._error: str | None = None
        self._is_stopping = False
        self._awaited: list[Future[Any]] = []
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="folder", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def progress(self, since: int) -> dict[str, Any]:
        """The counts, and the photos finished after the first `since`."""
        is_running, summary = self.is_running, self._job.summary
        return {
            "running": is_running,
            "total": len(self._job.sources),
            "done": summary.done,
            "skipped": summary.skipped,
            "failed": summary.failed,
            "notes": summary.notes,
            "error": self._error,
            "photos": [each._asdict() for each in self._finished[since:]],
        }

    def stop(self) -> None:
        """Finished captions are kept, and the output is left whole."""
        with self._lock:
            self._is_stopping = True
            for future in self._awaited:
                future.cancel()
        self._thread.join()

    def caption_many(self, images: Iterable[Any]) -> Iterator[Caption | ImageError]:
        return self._studio.in_background(images, self._job.options, self._await)

    def _await(self, future: Future[Any]) -> None:
        with self._lock:
            self._awaited = [*(each for each in self._awaited if not each.done()), future]
            if self._is_stopping:
                future.cancel()

    def _run(self) -> None:
        try:
            with closing(self._job.run()) as outcomes:
                for outcome in outcomes:
                    if outcome.problem or outcome.places:
                        self._finished.append(self._listed(outcome))
        except CancelledError:
            pass
        except (CutlineError, OSError) as error:
            self._error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("captioning the folder failed")
            self._error = f"captioning failed ({error})"
        finally:
            for future in self._awaited:
                future.cancel()

    def _listed(self, outcome: Outcome) -> Listed:
        path = outcome.source.path
        if outcome.problem:
            return Listed(self._folder.name_of(path), problem=outcome.problem)
        if len(outcome.places) < len(self._folder.outputs):  # One kept a caption of its own.
            return self._folder.read([path])[0]
        return Listed(self._folder.name_of(path), outcome.caption.text, outcome.caption.confidence)
