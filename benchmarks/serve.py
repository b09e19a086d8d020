"""`cutline serve`: the wait from a drop to its caption, and eight clients against the command.

python -m benchmarks.serve DATA/coco/images [--images 64] [--drops 10]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

CUTLINE = [sys.executable, "-m", "cutline"]
CLIENTS = 8
_QUIET = "gpu quic background-networking component-update sync"
_DROP = """async ([files, isTimed]) => {
  const dataTransfer = new DataTransfer();
  for (const file of files.files) dataTransfer.items.add(file);
  const count = () => document.querySelectorAll("#cards .caption:not(:empty)").length;
  const [before, began] = [count(), performance.now()];
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  while (isTimed && count() === before) await new Promise(requestAnimationFrame);
  return (performance.now() - began) / 1000;
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    flags = ["--no-first-run", *(f"--disable-{name}" for name in _QUIET.split())]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def drop(page: Page, paths: Sequence[Path], timed: bool = False) -> float:
    """Drop files on the page. If `timed`, give the seconds until a caption shows."""
    files = page.evaluate_handle(
        "Object.assign(document.createElement('input'), { type: 'file', multiple: true })"
    )
    files.as_element().set_input_files(paths)
    return page.evaluate(_DROP, [files, timed])


@contextmanager
def server() -> Iterator[str]:
    command = [*CUTLINE, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.terminate()


def command_rate(warming: list[Path], paths: list[Path]) -> tuple[float, list[str]]:
    """Timed from the last warming photo, so start-up is left out. Any error favours the command."""
    with subprocess.Popen([*CUTLINE, "caption", *warming, *paths], stdout=subprocess.PIPE) as run:
        lines = [(time.perf_counter(), line.decode()) for line in run.stdout]
    texts = [line.rstrip("\r\n").split("\t")[1] for _, line in lines[len(warming) :]]
    return len(paths) / (lines[-1][0] - lines[len(warming) - 1][0]), texts


def clients_rate(client: httpx2.Client, paths: list[Path]) -> tuple[float, list[str]]:
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        texts = list(pool.map(lambda path: caption(client, path), paths))
    return len(paths) / (time.perf_counter() - began), texts


def caption(client: httpx2.Client, path: Path, **query: Any) -> str:
    response = client.post("/api/caption", params=query, content=path.read_bytes())
    return response.raise_for_status().json()["text"]


def camera_sized(path: Path, folder: str) -> Path:
    Image.open(path).convert("RGB").resize((4032, 3024)).save(Path(folder, path.name), quality=92)
    return Path(folder, path.name)


def waits(seconds: list[float]) -> dict[str, float]:
    return {"median": round(statistics.median(seconds), 2), "worst": round(max(seconds), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="JPEG photos")
    parser.add_argument("--images", type=int, default=64)
    parser.add_argument("--drops", type=int, default=10)
    args = parser.parse_args()
    unused = iter(sorted(args.folder.glob("*.jpg")))

    def fresh(count: int) -> list[Path]:  # The matcher remembers sentences, so none comes twice.
        return [next(unused) for _ in range(count)]

    warming, paths, figures = fresh(16), fresh(args.images), {}
    theirs, expected = command_rate(warming, paths)
    with server() as url, httpx2.Client(base_url=url, timeout=600, trust_env=False) as client:
        clients_rate(client, warming)
        ours, texts = clients_rate(client, paths)
        figures["images a second"] = {"command": round(theirs, 2), "clients": round(ours, 2)}
        figures["share of the command's rate"] = round(ours / theirs, 2)
        figures["captions equal to the command's"] = sum(map(str.__eq__, texts, expected))
        with chromium() as browser, TemporaryDirectory() as scratch:
            page = browser.new_page()
            page.goto(url)
            page.wait_for_selector("#drop-zone")

            def drops(photos: list[Path]) -> dict[str, float]:
                return waits([drop(page, [path], timed=True) for path in photos])

            figures["seconds from a drop"] = drops(fresh(args.drops))
            large = [camera_sized(path, scratch) for path in fresh(args.drops)]
            figures["... of 12 megapixels"] = drops(large)
            caption(client, *fresh(1), method="gibbs", length=3)  # Loads its models.
            with ThreadPoolExecutor(1) as pool:
                slow, seconds = pool.submit(caption, client, *fresh(1), method="gibbs"), []
                while not slow.done() and len(seconds) < args.drops:
                    seconds.append(drop(page, fresh(1), timed=True))
            figures[f"... while gibbs runs ({len(seconds)} drops)"] = waits(seconds)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
