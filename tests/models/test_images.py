"""Images that are large, damaged or of a kind that a provider refuses."""

import base64
import io
import random

import pytest
from PIL import Image

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log.find_attachments import file_in
from glassloop.models.images import MOST_PIXELS_KEPT, ORIENTATION, USUAL
from glassloop.runtime.attachments import from_uploads
from tests.models.test_attachments import PHOTO, send
from tests.support.chat import Chat
from tests.support.files import PDF, encoded, picture
from tests.support.server import refuse, say


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def noise(size):
    return Image.frombytes("RGB", size, random.Random(0).randbytes(size[0] * size[1] * 3))


def attached(data, name="a"):
    return file_in(from_uploads([(name, data)], Limits())[0])


def read(text):
    return Image.open(io.BytesIO(base64.urlsafe_b64decode(text + "==")))


def test_a_large_photo_is_scaled_down_upright_and_says_so():
    photo = Image.new("RGB", (4000, 3000), "red")
    photo.paste("blue", (0, 0, 2000, 3000))
    photo.getexif()[ORIENTATION] = 6  # its left side is the top
    file = attached(saved(photo, "JPEG", exif=photo.getexif()) + bytes(USUAL.most_bytes), "photo.jpg")
    small = read(file.base64)
    assert (file.mime_type, small.size, dict(small.getexif())) == ("image/jpeg", (1732, 2309), {})
    assert small.getpixel((900, 1100))[2] > 240 and small.getpixel((900, 1200))[0] > 240
    assert file.note == "photo.jpg was scaled down from 4000 x 3000 pixels to 4 megapixels."


def test_an_image_that_is_only_heavy_keeps_its_pixels():
    file = attached(saved(noise((1200, 1200)), "BMP"))
    assert (read(file.base64).size, file.note) == ((1200, 1200), "") and file.size <= USUAL.most_bytes


@pytest.mark.parametrize(
    ("mode", "colour", "shown"),
    [
        ("1", 1, (255, 255, 255)),
        ("I;16", 32896, (128, 128, 128)),
        ("I;16B", 0, (0, 0, 0)),
        ("F", 0.5, (255, 255, 255)),
        ("CMYK", (255, 0, 0, 0), (0, 255, 255)),
        ("RGBA", (255, 0, 0, 128), (255, 0, 0, 128)),
    ],
)
def test_a_tiff_of_any_depth_keeps_its_colours(mode, colour, shown):
    small = read(attached(saved(Image.new(mode, (2101, 1999), colour), "TIFF")).base64)
    assert small.getcolors() == [(small.width * small.height, shown)]
    assert small.width * small.height == pytest.approx(MOST_PIXELS_KEPT, rel=0.001)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_a_cut_off_image_is_refused(kind):
    whole = saved(noise((64, 64)), kind)
    with pytest.raises(UsageError, match="damaged"):
        attached(whole[: len(whole) * 3 // 4], "a.png")


def test_a_cut_off_pdf_is_refused():
    with pytest.raises(UsageError, match="cut off"):
        attached(PDF[:-20])


@pytest.mark.parametrize("side", [7000, 13_000, 60_000])
def test_a_small_file_with_too_many_pixels_is_refused_by_its_header(side):
    tiff = saved(Image.new("1", (77, 77)), "TIFF", compression="group4")
    with pytest.raises(UsageError, match=r"too many pixels\. Scale it down to under 40 megapixels"):
        attached(tiff.replace(b"\1\0\0\0M\0", b"\1\0\0\0" + side.to_bytes(2, "little")))


def test_the_user_and_the_model_are_told_of_pages_that_are_left_out(chat, server):
    page = Image.new("L", (40, 40))
    turn = send(chat, ("scan.tif", saved(page, "TIFF", save_all=True, append_images=[page, page])))
    assert turn.notices == ["scan.tif has 3 pages, and only the first is attached."]
    assert chat.ask().notices == [] and turn.notices[0] in str(server.requests[-1])


def test_an_image_that_is_refused_is_converted_and_none_is_dropped(chat, server):
    refusal = refuse(400, "'url' field must be a base64 encoded image.")  # LM Studio's
    server.otherwise = lambda request: refusal if "image/webp" in str(request) else say("Done.")
    assert send(chat, PHOTO, ("b.webp", picture("WEBP"))).notices == []
    assert chat.ask().answered and len(server.bodies) == 3
    assert server.images()[0] == encoded(picture()) and read(server.images()[1]).format == "PNG"


def test_an_image_that_is_refused_in_any_form_costs_no_earlier_one(chat, server):
    bad = picture(size=(1, 1))
    server.otherwise = lambda request: refuse(400, "Image is too small") if encoded(bad) in str(request) else say("Ok.")
    send(chat, PHOTO)
    assert "cannot read dot.png, so" in send(chat, ("dot.png", bad)).notices[0]
    assert send(chat, PHOTO).answered and server.images() == [encoded(picture())] * 2 and len(server.bodies) == 4


def test_gemini_is_sent_no_gif(serve_model):
    server = serve_model("gemini")
    assert send(Chat(), ("a.gif", picture("GIF"))).answered
    assert [read(image).format for image in server.images()] == ["PNG"]


def test_anthropic_gets_smaller_images_once_a_chat_has_over_twenty(serve_model):
    server, chat = serve_model("anthropic"), Chat()
    send(chat, ("wide.png", picture(size=(3000, 30))), *[PHOTO] * 19)
    assert read(server.images()[0]).size == (3000, 30)
    send(chat, PHOTO)
    assert [read(image).size for image in server.images()] == [(2000, 20), *[(320, 200)] * 20]
