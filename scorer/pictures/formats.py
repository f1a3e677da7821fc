"""Tells a picture's format by its content."""

from typing import BinaryIO

from PIL.ImageFile import ImageFile

HEAD_BYTES = 64  # enough for the list of brands that opens a HEIF file
AVIF_BRANDS = {b"avif", b"avis"}
HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"GIF8": "a GIF, which has too few colours",
    b"II*\0": "a TIFF or camera raw file",
    b"MM\0*": "a TIFF or camera raw file",
    b"PK\3\4": "a zip archive",
}


class PictureError(Exception):
    """The file cannot be used. `reason` is a fixed word, and `message` one sentence for a person."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


def open_lazily(file: BinaryIO) -> ImageFile:
    """Read the header alone, with only the one decoder that the file needs.

    Going to the decoders directly also passes by Pillow's process-wide size limit, which is below ours.
    """
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if not head:
        raise PictureError("empty", "The file is empty; copy or download it again.")
    if head.startswith(b"\xff\xd8\xff"):  # also MPO and motion photos, whose first picture is a plain JPEG
        from PIL.JpegImagePlugin import JpegImageFile

        return JpegImageFile(file)
    if head.startswith(b"\x89PNG"):
        from PIL.PngImagePlugin import PngImageFile

        return PngImageFile(file)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        from PIL.WebPImagePlugin import WebPImageFile

        return WebPImageFile(file)
    if head.startswith(b"BM") and head[6:10] == bytes(4):
        from PIL.BmpImagePlugin import BmpImageFile

        return BmpImageFile(file)
    if head[4:8] == b"ftyp":
        return _open_heif(file, {head[at : at + 4] for at in range(8, len(head), 4)})
    kind = next((kind for start, kind in OTHER_KINDS.items() if head.startswith(start)), "not a picture")
    raise _not_a_picture(kind)


def _open_heif(file: BinaryIO, brands: set[bytes]) -> ImageFile:
    if brands & AVIF_BRANDS:
        from PIL.AvifImagePlugin import AvifImageFile

        return AvifImageFile(file)
    if brands & HEIC_BRANDS:
        from pillow_heif.as_plugin import HeifImageFile

        opener: type[ImageFile] = HeifImageFile
        return opener(file)
    raise _not_a_picture("a camera raw file" if b"crx " in brands else "a video")


def _not_a_picture(kind: str) -> PictureError:
    return PictureError("not_a_picture", f"The file is {kind}; use a JPEG, PNG, WebP, HEIC or AVIF photo.")
