"""Small files to attach, and a tools file whose tool gives an image."""

import base64
import io

from langchain_core.tools import tool
from PIL import Image

PDF = b"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40" onload="top.document.title='ran'">
<script>top.document.title='ran'</script><image href="URL"/><rect width="60" height="40" fill="teal"/></svg>"""


def picture(kind="PNG", size=(320, 200), colour="orange"):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def encoded(data):
    return base64.b64encode(data).decode()


@tool
def draw(url: str = "") -> list:
    """Draw a chart. Given a URL, also give an SVG and a link that both point there."""
    blocks = [{"type": "text", "text": "The chart:"}]
    blocks += [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded(picture(colour='navy'))}"}}]
    if url:
        blocks += [
            {"type": "image", "base64": encoded(SVG.replace(b"URL", url.encode())), "mime_type": "image/svg+xml"}
        ]
        blocks += [{"type": "image", "url": url}]
    return blocks
