"""Scales an image down, for a provider's limit or for the page."""

import base64
import io
from functools import lru_cache

from glassloop.log.files import File

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # those that providers take


@lru_cache(maxsize=64)
def scaled_down(file: File, longest_side: int, over_side: int = 0, over_bytes: int = 0) -> File | None:
    """The image as it is, if it is within both `over_` limits. None if it cannot be read."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(base64.urlsafe_b64decode(file.base64)), formats=FORMATS) as image:
            if max(image.size) <= over_side and file.size <= over_bytes:
                return file
            image.thumbnail((longest_side, longest_side))
            ImageOps.exif_transpose(image).convert("RGBA").save(smaller := io.BytesIO(), "WEBP", quality=85, method=2)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return File("image/webp", base64.b64encode(smaller.getvalue()).decode(), file.name)
