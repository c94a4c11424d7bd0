"""Reads an image within a bound on memory, and makes it smaller or plainer, for a provider or for the page."""

import base64
import io
import math
import struct
import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from glassloop.log.find_attachments import File

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

READABLE = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
MOST_PIXELS = 40_000_000  # No more are decoded, since each takes up to four bytes.
MOST_PIXELS_KEPT = 4_000_000  # in an image that is encoded again; providers scale a larger one down anyway
FEW_COLOURS = 16_384  # a chart or a screenshot, which PNG keeps sharp
PIXELS_AT_A_TIME = 1_000_000
ORIENTATION, TILE_WIDTH, TILE_LENGTH = 274, 322, 323  # tags of EXIF and TIFF
DAMAGED = (OSError, ValueError, SyntaxError, EOFError, IndexError, TypeError, struct.error)  # Pillow raises all these


class TooManyPixels(ValueError):
    """Decoding the image would take too much memory."""


@dataclass(frozen=True)
class ImageRules:
    """What someone takes. Everyone takes PNG and JPEG."""

    longest_side: int
    most_bytes: int
    formats: tuple[str, ...] = ("PNG", "JPEG", "MPO", "GIF", "WEBP")  # MPO is a camera's JPEG

    def allow(self, image: "ImageFile", size: int) -> bool:
        return image.format in self.formats and max(image.size) <= self.longest_side and size <= self.most_bytes


USUAL = ImageRules(longest_side=65_500, most_bytes=3_700_000)  # JPEG's own limit, and 5 MB in base64
PLAIN = ImageRules(longest_side=2000, most_bytes=1_500_000, formats=("PNG", "JPEG"))  # for any model that sees


def opened(data: bytes) -> "ImageFile":
    """Reads only the header. Raises `TooManyPixels`, or one of `DAMAGED` if it is no image."""
    from PIL import Image

    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # `decode` has a lower limit
    try:
        return Image.open(io.BytesIO(data), formats=READABLE)
    except Image.DecompressionBombError as error:
        raise TooManyPixels from error


def decode(image: "ImageFile", needed: tuple[int, int]) -> None:
    """Reads all its pixels, and so finds a cut-off file. A JPEG is read at the smallest scale that gives `needed`."""
    whole, tags = image.width * image.height, getattr(image, "tag_v2", {})
    image.draft(None, needed)
    in_memory = whole if image.info.get("progressive") else image.width * image.height
    if max(in_memory, int(tags.get(TILE_WIDTH, 0)) * int(tags.get(TILE_LENGTH, 0))) > MOST_PIXELS:
        raise TooManyPixels
    image.load()


def encoded_for(rules: ImageRules, image: "ImageFile", name: str) -> File:
    """The image, or its first frame, as a PNG or a JPEG that the rules allow. It is decoded once."""
    from PIL import ImageOps

    is_photo = image.format in ("JPEG", "MPO")
    decode(image, _size_within(rules, image))
    small = _resized(image, _size_within(rules, image))
    small.getexif()[ORIENTATION] = image.getexif().get(ORIENTATION, 1)
    ImageOps.exif_transpose(small, in_place=True)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    file, kind = io.BytesIO(), "PNG"
    if not is_photo and small.getcolors(FEW_COLOURS):
        small.save(file, kind, icc_profile=profile, compress_level=1)
    for quality in (90, 70, 40, 10):
        if not 0 < file.tell() <= rules.most_bytes:
            _on_white(small).save(file := io.BytesIO(), kind := "JPEG", icc_profile=profile, quality=quality)
    return File(f"image/{kind.lower()}", base64.b64encode(file.getvalue()).decode(), name)


@lru_cache(maxsize=64)
def fitted(file: File, rules: ImageRules) -> File | None:
    """The image as it is, if the rules allow it. None if it cannot be read."""
    try:
        with opened(base64.urlsafe_b64decode(file.base64)) as image:
            if rules.allow(image, file.size) and file.mime_type == mime_type_of(image):
                return file
            smaller = replace(rules, longest_side=min(rules.longest_side, PLAIN.longest_side))
            return replace(encoded_for(smaller, image, file.name), note=file.note)
    except DAMAGED:
        return None


def mime_type_of(image: "ImageFile") -> str:
    return "image/jpeg" if image.format == "MPO" else f"image/{image.format}".lower()


def _size_within(rules: ImageRules, image: "Image") -> tuple[int, int]:
    width, height = image.size
    scale = min(1, rules.longest_side / max(width, height), math.sqrt(MOST_PIXELS_KEPT / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _resized(image: "Image", size: tuple[int, int]) -> "Image":
    """In RGB or RGBA. It goes band by band, since converting the whole would hold a second copy at full size."""
    from PIL import Image

    small = Image.new("RGBA" if image.has_transparency_data else "RGB", size)
    scale, white = image.height / small.height, _white_in(image)
    rows = max(1, int(PIXELS_AT_A_TIME / image.width / scale))
    for row in range(0, small.height, rows):
        end = min(row + rows, small.height)
        top, bottom = row * scale, min(end * scale, image.height)
        band = image.crop((0, int(top), image.width, math.ceil(bottom)))
        if white != 255:
            band = band.convert("F").point(lambda value: value * (255 / white))
        box = (0, top - int(top), image.width, bottom - int(top))
        small.paste(band.convert(small.mode).resize((small.width, end - row), Image.Resampling.HAMMING, box), (0, row))
    return small


def _white_in(image: "Image") -> float:
    """The value of white. Pillow would turn all of a deeper image that is above 255 white."""
    if image.mode.startswith("I;16"):
        return 65_535
    return (float(image.getextrema()[1]) or 255) if image.mode in ("I", "F") else 255  # type: ignore[arg-type]


def _on_white(image: "Image") -> "Image":
    from PIL import Image

    if image.mode == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
