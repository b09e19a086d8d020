"""Large photos, memory, reruns, start-up and Ray, each against its easy case in the same run.

python -m benchmarks.library PHOTOS [--only large memory rerun start ray] [--effort fast]

PHOTOS is a folder of ordinary small JPEGs. Runs over thousands of images use a stand-in for the
model unless --real is given, so that they take seconds and show the job's own cost.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from cutline.jobs.images import open_image
from cutline.jobs.run import Job, caption_files
from cutline.jobs.settings import JobSettings
from cutline.options import Options

REAL = [sys.executable, "-m", "cutline", "caption"]
STAND_IN = [sys.executable, "-m", "benchmarks.stand_in", "caption"]


def linked(photos, folder, count):
    """A library of `count` names for the same few files, a thousand to a folder."""
    if not folder.exists():
        for number, photo in enumerate(islice(cycle(photos), count)):
            path = folder / f"{number // 1000:03}" / f"{number:06}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(photo)
    return folder


def copies(photos, folder, size=None):
    """With a size, grain is added: it is what makes a camera's JPEG large and slow to decode."""
    folder.mkdir(exist_ok=True)
    grain = size and np.random.default_rng(0).normal(0, 5, (*size[::-1], 1)).astype(np.int16)
    for photo in photos:
        if size:
            pixels = np.asarray(Image.open(photo).convert("RGB").resize(size)) + grain
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
                folder / photo.name, quality=92
            )
        else:
            (folder / photo.name).write_bytes(photo.read_bytes())
    return sorted(folder.iterdir())


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*words):
    """The wall time in seconds and the peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(words, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, words))}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def large(photos, scratch, args):
    from cutline.models.library import matcher_for

    big = copies(photos, scratch / "large", (4000, 3000))
    options = {"effort": args.effort}
    caption_files(photos[:2], **options)
    rates = []
    for folder in (photos, big):
        matcher_for(Options(**options))._remembered.clear()  # Or the second reuses sentences.
        rates.append(len(folder) / seconds(lambda x=folder: caption_files(x, **options)))
    megabytes = np.mean([path.stat().st_size for path in big]) / 1e6
    print(f"small: {rates[0]:.1f} images/s; 12 megapixels ({megabytes:.1f} MB): {rates[1]:.1f}")
    ours = seconds(lambda: [open_image(path, 336) for path in big[:8]])
    plain = seconds(
        lambda: [Image.open(path).convert("RGB").resize((224, 224)) for path in big[:8]]
    )
    print(f"ratio {rates[1] / rates[0]:.0%}; decoding is {plain / ours:.1f}x plain Pillow's speed")


def memory(photos, scratch, args):
    words = [*(REAL if args.real else STAND_IN), "--effort", args.effort]
    for count in (args.images // 10, args.images):
        folder = linked(photos, scratch / str(count), count)
        wall, peak = command(*words, folder, "-o", folder / "memory.jsonl")
        print(f"{count} images: peak {peak:.0f} MB, {count / wall:.1f} images/s")


def rerun(photos, scratch, args):
    tiny = copies(photos[:1], scratch / "tiny", (64, 48))
    folder = linked(tiny, scratch / "rerun", args.images)
    outputs = (["-o", folder / "out.jsonl"], ["--sidecar"], ["--xmp"])
    for flags in outputs:
        first, _ = command(*STAND_IN, folder, *flags)
        again, peak = command(*REAL, folder, *flags)
        print(
            f"{flags[0]}: {args.images} images written in {first:.1f} s; "
            f"the rerun takes {again:.2f} s and {peak:.0f} MB"
        )


def start(photos, scratch, args):
    """The wait for the first saved caption, which includes loading the models."""
    for count in (32, 100_000):
        folder = linked(photos, scratch / str(count), count)
        for name, words in (("stand-in", STAND_IN), ("real model", REAL)):
            output, began = folder / f"{name}.jsonl", time.perf_counter()
            words = [*words, folder, "-o", output, "--effort", args.effort]
            with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
                while not (output.exists() and output.stat().st_size):
                    if process.poll():
                        raise SystemExit(f"failed: {' '.join(map(str, words))}")
                    time.sleep(0.02)
                print(f"{count} files, {name}: {time.perf_counter() - began:.1f} s")
                process.kill()


def ray(photos, scratch, args):
    """Ray gets the photos in reverse, so this also shows what order and batches change."""
    results = []
    for name, settings in (("one process", {}), ("Ray", {"ray": "local", "workers": 2})):
        job = Job(
            photos[:: -1 if settings else 1], Options(effort=args.effort), JobSettings(**settings)
        )
        times, captions = [time.perf_counter()], {}
        for outcome in job.run():
            captions[outcome.source.path] = outcome.caption.text
            times.append(time.perf_counter())
        results.append(captions)
        warm = len(photos) // 3
        rate = (len(photos) - warm) / (times[-1] - times[warm])
        print(f"{name}: {times[-1] - times[0]:.1f} s in all, {rate:.1f} images/s once warm")
    same = sum(results[1][path] == text for path, text in results[0].items())
    print(f"{same} of {len(photos)} captions are the same")


def main():
    parts = {part.__name__: part for part in (memory, rerun, start, large, ray)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--sample", type=int, default=48, help="different photos to use")
    parser.add_argument("--images", type=int, default=8000, help="for memory and rerun")
    parser.add_argument("--real", action="store_true", help="measure memory with the real model")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        photos = copies(sorted(args.photos.glob("*.jpg"))[: args.sample], scratch / "small")
        for name in args.only:
            print(f"== {name}", flush=True)
            parts[name](photos, scratch, args)


if __name__ == "__main__":
    main()
