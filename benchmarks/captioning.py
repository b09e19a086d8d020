"""The default method against SmolVLM-256M, in one run: rate on a folder, cold start and memory.

python -m benchmarks.captioning PHOTOS [--images 64] [--only rate cold memory]
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory


def seconds_each(captioner, paths, warming):
    list(captioner.caption_many(warming))
    start = time.perf_counter()
    list(captioner.caption_many(paths))
    return (time.perf_counter() - start) / len(paths)


def rate(paths, count):
    import cutline
    from benchmarks.peer import BATCH, Peer
    from cutline.models.hardware import choose_device, choose_dtype

    paths, warming = paths[:count], paths[-2:]
    dtype = choose_dtype(choose_device("cpu"))
    peer = seconds_each(Peer(dtype), paths[: 2 * BATCH], warming)
    print(f"SmolVLM, batches of {BATCH}: {peer:.3f} s an image")
    for effort in ("normal", "fast"):
        ours = seconds_each(cutline.Captioner(effort=effort, device="cpu"), paths, warming)
        print(f"--effort {effort}: {ours:.3f} s an image, {peer / ours:.1f}x")


def process(*arguments):
    """Seconds and peak gigabytes of a whole Python process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def cold(paths, _):
    commands = {
        "SmolVLM, one photo": ("benchmarks.peer", paths[0]),
        "cutline, one photo": ("cutline", "caption", paths[0]),
        "cutline --help": ("cutline", "caption", "--help"),
    }
    for name, command in commands.items():
        print(f"{name}: {min(process(*command)[0] for _ in range(2)):.2f} s")


def memory(paths, count):
    for size in (10, count):
        with TemporaryDirectory() as folder:
            for number, path in enumerate(islice(cycle(paths), size)):
                Path(folder, f"{number}{path.suffix}").symlink_to(path.resolve())
            seconds, peak = process("cutline", "caption", folder)
        print(f"{size} photos: {peak:.2f} GB at most, {seconds:.0f} s")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (rate, cold, memory)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--images", type=int, default=64)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    args = parser.parse_args()
    for name in args.only:
        checks[name](sorted(args.photos.glob("*.jpg")), args.images)
