"""Files as cameras and apps save them all give the same picture, and broken ones a cause."""

import io
import os
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import IFD, Base

from scorer.images.decode import MAX_BYTES, PictureError, max_pixels, read_picture

COLOURS = [(200, 40, 40), (40, 70, 190), (235, 235, 230), (60, 150, 70)]


def quarters(width=96, height=64):
    """Four colours, so that any turn, mirroring or swap of channels shows."""
    return Image.fromarray(np.array(COLOURS, np.uint8).reshape(2, 2, 3)).resize(
        (width, height), Image.NEAREST
    )


def saved(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, quality=90, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def colours_in(picture):
    height, width = picture.bgr.shape[:2]
    return picture.bgr[height // 4 :: height // 2, width // 4 :: width // 2, ::-1].reshape(-1, 3).astype(int)


def assert_shows_the_quarters(picture, size=(96, 64)):
    assert picture.bgr.shape == (size[1], size[0], 3)
    assert picture.bgr.dtype == np.uint8
    assert np.abs(colours_in(picture) - COLOURS).max() <= 6


def exif(main=None, camera=None):
    tags = Image.Exif()
    tags.update(main or {})
    if camera:
        tags[IFD.Exif] = camera
    return tags.tobytes()


def png(width, height, depth=8, rows=b""):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def sixteen_bit():
    samples = (np.asarray(quarters(), dtype=np.uint16) * 257).astype(">u2")
    return png(96, 64, 16, b"".join(b"\0" + row.tobytes() for row in samples))


FORMS = {
    "jpeg": lambda: saved(quarters(), "JPEG"),
    "progressive": lambda: saved(quarters(), "JPEG", progressive=True),
    "cmyk": lambda: saved(quarters().convert("CMYK"), "JPEG"),
    "mpo": lambda: saved(quarters(), "MPO", save_all=True, append_images=[quarters().rotate(180)]),
    "motion photo": lambda: saved(quarters(), "JPEG") + b"\0\0\0\x18ftypmp42" + bytes(5000),
    "broken exif": lambda: saved(quarters(), "JPEG", exif=b"Exif\0\0not what it should be"),
    "orientation 0": lambda: saved(quarters(), "JPEG", exif=exif({Base.Orientation: 0})),
    "broken colour profile": lambda: saved(quarters(), "JPEG", icc_profile=b"no profile"),
    "png": lambda: saved(quarters(), "PNG"),
    "palette": lambda: saved(quarters().quantize(4), "PNG"),
    "alpha": lambda: saved(quarters().convert("RGBA"), "PNG"),
    "16-bit": sixteen_bit,
    "webp": lambda: saved(quarters(), "WEBP", quality=95),
    "avif": lambda: saved(quarters(), "AVIF"),
    "heic": lambda: saved(quarters(), "HEIF"),
    "bmp": lambda: saved(quarters(), "BMP"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_format_is_told_by_its_content_and_gives_the_same_picture(form, tmp_path):
    (path := tmp_path / "end.txt").write_bytes(FORMS[form]())
    assert_shows_the_quarters(read_picture(path))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(kind, orientation):
    stored = quarters()
    stored.getexif()[Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(stored)))
    picture = read_picture(saved(stored, kind, exif=exif({Base.Orientation: orientation})))
    assert_shows_the_quarters(picture)
    assert picture.orientation == orientation


def display_p3():
    """sRGB's profile with Display P3's primaries in it."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF"])
def test_a_display_p3_photo_gets_its_true_colours(kind):
    p3 = ImageCms.getOpenProfile(io.BytesIO(display_p3()))
    stored = ImageCms.profileToProfile(quarters(), ImageCms.createProfile("sRGB"), p3)
    assert abs(stored.getpixel((0, 0))[0] - COLOURS[0][0]) > 12
    assert_shows_the_quarters(read_picture(saved(stored, kind, icc_profile=display_p3())))


def test_transparent_pixels_show_the_backdrop_and_not_what_they_hide():
    image = quarters().convert("RGBA")
    image.paste((200, 40, 40, 0), (0, 0, 48, 32))
    assert colours_in(read_picture(saved(image, "PNG"))).tolist() == [[255] * 3, *map(list, COLOURS[1:])]


def test_sixteen_bit_grey_is_scaled_and_not_clipped():
    picture = read_picture(saved(Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)), "PNG"))
    assert (picture.bgr == 100).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("working_pixels", [200_000, 60_000, 9_000, 1_000])
def test_a_huge_picture_is_decoded_small_and_says_by_how_much(kind, working_pixels):
    content = saved(quarters(768, 384), kind, exif=exif(camera={Base.FocalLengthIn35mmFilm: 26}))
    picture = read_picture(content, working_pixels=working_pixels)
    height, width = picture.bgr.shape[:2]
    assert working_pixels / 4 < width * height <= working_pixels
    assert 0 <= width - 768 / picture.scale < 1
    assert np.abs(colours_in(picture)[0] - COLOURS[0]).max() <= 6
    assert picture.focal_px * picture.scale == pytest.approx(read_picture(content).focal_px)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("height", [1, 8])
def test_a_panorama_is_reduced_to_what_opencv_can_warp(kind, height):
    picture = read_picture(saved(quarters(40_000, height), kind))
    assert (picture.bgr.shape[1], picture.scale) == (20_000, 2)


@pytest.mark.parametrize(
    ("tags", "focal_px"),
    [
        ({Base.FocalLengthIn35mmFilm: 36}, 96),  # the picture has film's shape, which is 36 mm wide
        (
            {
                Base.FocalLength: 5.0,
                Base.FocalPlaneXResolution: 2000.0,
                Base.FocalPlaneResolutionUnit: 3,
                Base.ExifImageWidth: 960,
                Base.ExifImageHeight: 640,
            },
            100,
        ),
        ({Base.FocalLength: 5.0}, None),
        ({Base.FocalLengthIn35mmFilm: 0}, None),
        ({Base.FocalLengthIn35mmFilm: 65535}, None),
    ],
)
def test_the_focal_length_comes_from_exif_where_it_is_plausible(tags, focal_px):
    assert read_picture(saved(quarters(), "JPEG", exif=exif(camera=tags))).focal_px == pytest.approx(focal_px)


@pytest.mark.parametrize("quality", [25, 50, 75, 92, 100])
def test_jpeg_quality_is_estimated(quality):
    assert read_picture(saved(quarters(), "JPEG", quality=quality)).jpeg_quality == pytest.approx(
        quality, abs=1
    )


def reason_for(source):
    with pytest.raises(PictureError) as caught:
        read_picture(source)
    assert caught.value.message.endswith(".")
    assert ". " not in caught.value.message
    return caught.value.reason


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_half_a_file_is_damaged_and_never_half_a_picture(kind):
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (96, 96, 3), np.uint8))
    content = saved(noise, kind)
    with pytest.raises(PictureError, match="damaged"):
        read_picture(content[: len(content) // 2])


def test_a_download_whose_end_was_never_filled_in_is_damaged():
    content = saved(Image.fromarray(np.random.default_rng(1).integers(0, 256, (96, 96, 3), np.uint8)), "JPEG")
    assert reason_for(content[: len(content) // 2].ljust(len(content), b"\0")) == "damaged"


@pytest.mark.parametrize(
    "content", [b"Red 3, blue 1", b"%PDF-1.4", b"\0\0\0\x18ftypmp42isom", saved(quarters(), "GIF")]
)
def test_another_kind_of_file_is_refused_with_the_kinds_that_will_do(content):
    with pytest.raises(PictureError, match=r"not a picture.*JPEG, PNG"):
        read_picture(content)


def test_what_is_not_there_or_is_empty_says_so(tmp_path):
    assert reason_for(tmp_path / "absent.jpg") == "not_found"
    assert reason_for("no\0name") == "not_found"
    assert reason_for(tmp_path / ("x" * 300)) == "unreadable"
    assert reason_for(tmp_path) == "folder"
    assert reason_for(b"") == "empty"


def test_the_limits_are_held_before_decoding(tmp_path):
    assert reason_for(png(12_000, 9_000)) == "too_large"
    assert reason_for(png(30_000, 30_000)) == "too_large"
    assert reason_for(png(1, 30_000_000)) == reason_for(png(30_000_000, 1)) == "too_large"
    assert reason_for(png(8_000, 6_000)) == "damaged"  # within the limit, so its lack of pixels is met
    (path := tmp_path / "long.jpg").write_bytes(saved(quarters(), "JPEG"))
    os.truncate(path, MAX_BYTES + 1)
    assert reason_for(path) == "too_large"


@pytest.mark.parametrize(
    ("form", "megapixels"),
    [("jpeg", 200), ("mpo", 200), ("progressive", 50), ("png", 48), ("heic", 49), ("avif", 12), ("webp", 12)],
)
def test_what_phones_save_is_within_the_memory_budget(form, megapixels):
    assert max_pixels(FORMS[form]()) > megapixels * 1e6


@pytest.mark.parametrize("form", FORMS)
def test_one_budget_decides_whatever_the_format(form, monkeypatch):
    content = FORMS[form]()
    monkeypatch.setattr("scorer.images.decode.BUDGET_BYTES", len(content) + 96 * 64 // 20)
    with pytest.raises(PictureError, match="there is memory for"):
        read_picture(content)


def claiming(width, height, **options):
    """A small JPEG whose header states this size."""
    content = saved(quarters(), "JPEG", subsampling="4:4:4", **options)
    return content.replace(struct.pack(">HH", 64, 96), struct.pack(">HH", height, width), 1)


def test_a_jpeg_of_200_megapixels_is_read():
    picture = read_picture(saved(Image.new("L", (16_320, 12_240), 90), "JPEG"))
    assert (picture.size_px, picture.scale, picture.bgr[-1, -1].tolist()) == ((4080, 3060), 4, [90] * 3)


def test_a_jpeg_of_108_megapixels_in_several_scans_is_refused_by_its_header():
    one_scan, scan_of_luma = claiming(12_000, 9_000), b"\xff\xda\0\x08\1\1\0\0\x3f\0"
    by_channel = one_scan[: one_scan.index(b"\xff\xda")] + scan_of_luma + b"\xff\xd9"
    assert reason_for(claiming(12_000, 9_000, progressive=True)) == reason_for(by_channel) == "too_large"


SMALL = {form: FORMS[form]() for form in ("jpeg", "png", "webp")}


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(list(SMALL)), st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), max_size=4)
)
def test_a_corrupted_file_gives_a_picture_or_a_cause(form, changes):
    content = bytearray(SMALL[form])
    for place, byte in changes:
        content[place % len(content)] = byte
    try:
        assert read_picture(bytes(content)).bgr.shape[2] == 3
    except PictureError as fault:
        assert fault.reason in ("damaged", "not_a_picture", "too_large")


def test_files_from_real_cameras_open(shared):
    phone = read_picture(shared / "pictures/real/other-iphone.HEIC")
    assert (phone.bgr.shape, phone.orientation) == ((4032, 3024, 3), 6)
    assert phone.focal_px == pytest.approx(3029, abs=1)
    assert read_picture(shared / "pictures/real/other-camera.mpo").bgr.shape == (480, 640, 3)
