import io
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw

from cutline.errors import ImageError
from cutline.jobs.images import open_image

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore:Image size")

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "HEIF", "AVIF"]
# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda pixels: pixels,
    2: lambda pixels: pixels[:, ::-1],
    3: lambda pixels: pixels[::-1, ::-1],
    4: lambda pixels: pixels[::-1],
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


@pytest.fixture(scope="module")
def cat(photo):
    with Image.open(photo) as image:
        return np.asarray(image.convert("RGB").resize((96, 64)))


def encoded(image, kind, **keywords):
    file = io.BytesIO()
    image.save(file, kind, **keywords)
    return file.getvalue()


def distance(image, pixels):
    assert image.mode == "RGB"
    assert np.asarray(image).shape == np.asarray(pixels).shape
    return np.abs(np.asarray(image, dtype=float) - np.asarray(pixels)).mean()


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_opens_under_the_wrong_name_and_fails_when_cut_short(kind, cat, tmp_path):
    data, path = encoded(Image.fromarray(cat), kind), tmp_path / "photo.JPG"
    path.write_bytes(data)
    assert distance(open_image(path), cat) < 6
    assert distance(open_image(data), cat) < 6
    path.write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(ImageError, match="damaged") as raised:
        open_image(path)
    assert raised.value.name == str(path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_is_turned_upright_once(kind, orientation, cat):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(Image.fromarray(STORED[orientation](cat)), kind, exif=exif.tobytes())
    assert distance(open_image(data), cat) < 6
    assert distance(open_image(open_image(data)), cat) < 6
    assert distance(open_image(Image.open(io.BytesIO(data))), cat) < 6


def test_real_orientations_give_one_picture(shared):
    first, *others = (open_image(x, 224) for x in sorted(shared.glob("formats/orientation/*.jpg")))
    assert len(others) == 7
    assert max(distance(image, first) for image in others) < 3


def test_camera_files_agree_with_opencv(shared):
    assert np.asarray(open_image(shared / "formats/camera/samplefilehub.heif")).std() > 5
    for path in shared.glob("formats/camera/*.jp*g"):
        image = open_image(path, 224)
        seen = cv2.resize(cv2.imread(str(path)), image.size, interpolation=cv2.INTER_AREA)
        assert distance(image, seen[:, :, ::-1]) < 8, path.name


def test_pngsuite_agrees_with_opencv_and_its_broken_files_fail(shared):
    for path in (shared / "formats" / "pngsuite").glob("*.png"):
        if path.name.startswith("x"):
            with pytest.raises(ImageError, match=path.name):
                open_image(path)
            continue
        image = open_image(path)
        with Image.open(path) as original:
            if not original.has_transparency_data:
                assert distance(image, cv2.imread(str(path))[:, :, ::-1]) < 1, path.name


def test_deep_grey_and_cmyk_keep_their_tones(cat):
    grey = cat[:, :, 1]
    for deep in (grey.astype(np.uint16) * 257, grey.astype(np.float32) / 255):
        assert (
            distance(open_image(encoded(Image.fromarray(deep), "TIFF")), np.dstack([grey] * 3)) < 1
        )
    for kind in ("JPEG", "TIFF"):
        assert distance(open_image(encoded(Image.fromarray(cat).convert("CMYK"), kind)), cat) < 5


def test_an_icc_profile_is_honoured_and_a_broken_one_ignored():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    red = Image.new("RGB", (4, 4), (200, 0, 0))
    seen = open_image(encoded(red, "PNG", icc_profile=swapped)).getpixel((0, 0))
    assert seen == pytest.approx((0, 0, 200), abs=3)
    assert open_image(encoded(red, "PNG", icc_profile=b"junk")).getpixel((0, 0)) == (200, 0, 0)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize("inks", [["black"], ["white"], ["yellow"], ["black", "white"]])
def test_a_subject_stands_out_from_its_transparent_background(mode, inks):
    logo = Image.new("RGBA", (40, 20), (0, 0, 0, 0))
    for place, ink in enumerate(inks):
        ImageDraw.Draw(logo).rectangle((5 + 20 * place, 5, 15 + 20 * place, 15), ink)
    seen = open_image(encoded(logo.convert(mode), "PNG")).convert("L")
    for place in range(len(inks)):
        assert abs(seen.getpixel((10 + 20 * place, 10)) - seen.getpixel((0, 0))) > 100


def test_arrays_of_every_usual_type_give_the_same_picture(cat):
    opaque = np.dstack([cat, np.full(cat.shape[:2], 255, np.uint8)])
    for array in (cat, cat / 255, cat * 1.0, cat.astype(int), cat.astype(np.uint16) * 257, opaque):
        assert distance(open_image(array), cat) == 0
        assert distance(open_image(array.transpose(2, 0, 1)), cat) == 0


@pytest.mark.parametrize(
    "source", [None, 3, b"", b"text", np.zeros(5), np.zeros((0, 4)), np.zeros((9, 9, 9)), "a\0b"]
)
def test_what_is_no_image_raises_an_image_error(source):
    with pytest.raises(ImageError):
        open_image(source)


def test_the_callers_image_is_left_alone():
    image = Image.new("RGB", (900, 700), "red")
    image.info["note"] = "mine"
    assert open_image(image) is not image
    assert open_image(image, 100).size == (129, 100)
    assert (image.size, image.info) == ((900, 700), {"note": "mine"})


def test_a_200_megapixel_photo_opens_and_a_larger_claim_is_refused_unread():
    jpeg = bytearray(encoded(Image.new("L", (8, 8), 128), "JPEG"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 12240, 16320)
    assert 336 <= min(open_image(bytes(jpeg), 336).size) < 672
    png = bytearray(encoded(Image.new("L", (8, 8)), "PNG"))
    struct.pack_into(">II", png, 16, 20000, 20000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    with pytest.raises(ImageError, match="limit of 300 million"):
        open_image(bytes(png))


@settings(max_examples=150)
@given(kind=st.sampled_from(FORMATS[:6]), place=st.integers(0, 200), byte=st.integers(0, 255))
def test_a_damaged_file_opens_or_raises_an_image_error(kind, place, byte):
    data = bytearray(encoded(Image.new("RGB", (9, 7), "teal"), kind))
    data[place % len(data)] = byte
    try:
        assert open_image(bytes(data), 4).mode == "RGB"
    except ImageError as error:
        assert "\n" not in error.cause


def write_dng(path, pixels, orientation, preview=None):
    """A Bayer mosaic in linear light, from a camera whose primaries are those of sRGB."""
    linear = (STORED[orientation](pixels) / 255) ** 2.2 * 65535
    mosaic = linear[:, :, 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    from_xyz = (3240, -1537, -499, -969, 1876, 42, 56, -204, 1057)
    camera = [
        (271, "s", 0, "Test"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in from_xyz for part in (value, 1000)]),
        (50728, "2I", 3, (1, 1) * 3),
    ]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "I", 1, 65535)]
    with tifffile.TiffWriter(path) as file:
        if preview is not None:
            jpeg = encoded(Image.fromarray(STORED[orientation](preview)), "JPEG")
            shape = STORED[orientation](preview).shape
            about = {"compression": "zlib", "subfiletype": 1, "subifds": 1, "extratags": camera}
            file.write(iter([jpeg]), shape=shape, dtype="uint8", rowsperstrip=shape[0], **about)
        tags = pattern + (camera if preview is None else [])
        file.write(mosaic.astype(np.uint16), photometric="cfa", extratags=tags)
    if preview is not None:  # tifffile passes on ready bytes, but not under the name of JPEG.
        with tifffile.TiffFile(path, mode="r+") as file:
            file.pages[0].tags["Compression"].overwrite(7)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_raw_file_is_developed_upright_or_shown_by_its_preview(orientation, cat, tmp_path):
    pytest.importorskip("rawpy")
    write_dng(path := tmp_path / "cat.DNG", cat, orientation)
    for source in (path, path.read_bytes()):
        seen = np.asarray(open_image(source))
        assert np.corrcoef(seen.ravel(), cat.ravel())[0, 1] > 0.9
    write_dng(path, cat, orientation, preview=255 - cat)
    assert distance(open_image(path, 48), 255 - cat) < 6
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(ImageError, match=r"cat\.DNG"):
        open_image(path)
