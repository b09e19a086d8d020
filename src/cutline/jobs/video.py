"""Cutting a video into scenes, and choosing a frame for each."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cutline.errors import ImageError

# Playlist formats are left out: they would make FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,m4v"
_SECONDS_BETWEEN_LOOKS = 0.1
_SHORTEST_SCENE = 0.5
_FRAME_SIDE = 384
_FRAMES_KEPT = 16
# A cut changes the picture by this share of its range, and by this many times the usual change.
_CUT, _CUT_OVER_USUAL = 0.06, 3.0
# A dissolve or a long pan has no cut, but ends with this share of its colours replaced.
_DRIFT = 0.6


class _Scene:
    """Keeps a few evenly spread frames, however long the scene grows."""

    def __init__(self, start: float):
        self.start = start
        self.colours: NDArray[np.float64] | None = None
        self._frames: list[av.VideoFrame] = []
        self._seen, self._stride = 0, 1

    def add(self, frame: av.VideoFrame) -> None:
        if self._seen % self._stride == 0:
            self._frames.append(frame)
        self._seen += 1
        if len(self._frames) == _FRAMES_KEPT:
            self._frames, self._stride = self._frames[::2], self._stride * 2

    def middle(self, pixel_shape: float) -> Image.Image:
        frame = self._frames[len(self._frames) // 2]
        width, height = frame.width * pixel_shape, frame.height
        scale = min(1, _FRAME_SIDE / min(width, height))
        pixels = frame.to_ndarray(
            width=round(width * scale),
            height=round(height * scale),
            format="rgb24",
            interpolation="AREA",
        )
        return Image.fromarray(pixels).rotate(frame.rotation, expand=True)


def scenes_of(path: str) -> Iterator[tuple[Image.Image, float, float]]:
    """The middle frame of each scene, upright, with the scene's start and end in seconds."""
    limits = {"format_whitelist": _CONTAINERS}
    with Path(path).open("rb") as file, av.open(file, "r", container_options=limits) as video:
        if not video.streams.video:
            raise ImageError("the file holds no video")
        stream = video.streams.video[0]
        stream.thread_type = "AUTO"
        pixel_shape = float(stream.sample_aspect_ratio or 1)
        frame_time = 1 / float(stream.guessed_rate or 25)
        origin, now = None, 0.0
        scene, cuts, next_look = _Scene(0.0), _CutFinder(), 0.0
        for number, frame in enumerate(video.decode(stream)):
            time = number * frame_time if frame.time is None else frame.time
            origin = time if origin is None else origin
            now = time - origin
            if now < next_look:
                continue
            next_look = now + _SECONDS_BETWEEN_LOOKS - frame_time / 2
            if cuts.ends(scene, frame, now):
                yield scene.middle(pixel_shape), scene.start, now
                scene = _Scene(now)
            scene.add(frame)
        if origin is None:
            raise ImageError("the video has no frames")
        promised = float((stream.duration or 0) * (stream.time_base or 0))
        if now + frame_time < 0.9 * promised - 1:
            raise ImageError(f"the video is truncated: it stops at {now:.0f} of {promised:.0f} s")
        yield scene.middle(pixel_shape), scene.start, now + frame_time


class _CutFinder:
    def __init__(self) -> None:
        self._previous: NDArray[np.int16] | None = None
        self._changes: deque[float] = deque([0.0], maxlen=5)

    def ends(self, scene: _Scene, frame: av.VideoFrame, now: float) -> bool:
        small = frame.to_ndarray(width=32, height=18, format="rgb24", interpolation="AREA")
        picture = small.astype(np.int16)
        change = 0.0 if self._previous is None else float(abs(picture - self._previous).mean())
        is_cut = change > max(255 * _CUT, _CUT_OVER_USUAL * median(self._changes))
        self._previous = picture
        self._changes.append(change)
        if now - scene.start < _SHORTEST_SCENE - 1e-6:
            return False
        bins = (picture // 64) @ np.array([16, 4, 1])
        colours = np.bincount(bins.ravel(), minlength=64) / bins.size
        if scene.colours is None:
            scene.colours = colours
        return is_cut or bool(abs(colours - scene.colours).sum() / 2 > _DRIFT)
