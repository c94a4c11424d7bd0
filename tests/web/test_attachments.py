from playwright.sync_api import expect

from tests.support import files
from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.files import PDF, encoded, picture
from tests.support.server import call, refuse, say


def attach(page, **named):
    uploads = [{"name": name.replace("_", "."), "mimeType": "", "buffer": data} for name, data in named.items()]
    page.locator('[data-testid="stChatInput"] input[type="file"]').set_input_files(uploads)
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()


def is_drawn(image):
    expect(image).to_be_visible()
    return image.evaluate("image => image.decode().then(() => image.naturalWidth > 0)")


def test_picked_files_reach_the_model_and_show_in_the_chat_and_the_inspector(site, page):
    attach(page, photo_png=picture(), report_pdf=PDF, notes_txt=b"At nine")
    send(page, "Look")
    ended(page)
    assert site.model.images() == [encoded(picture())] and b"At nine" in site.model.bodies[-1]
    page.reload()
    assert is_drawn(page.locator(".st-key-transcript").get_by_alt_text("photo.png"))
    shown(page, "report.pdf, 1 kB"), shown(page, "notes.txt")
    page.locator('[data-action="step"]').first.click()
    choose(page, "Request")
    assert is_drawn(page.locator(".st-key-inspector .gl-files img").first)
    assert "iVBORw0KGg" not in page.locator("body").inner_text()


def test_a_dropped_image_is_attached_and_stays_with_an_edited_message(site, page):
    dragged = page.evaluate_handle(
        """data => {
            const transfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(data), c => c.charCodeAt(0));
            transfer.items.add(new File([bytes], "dropped.png", {type: "image/png"}));
            return transfer;
        }""",
        encoded(picture()),
    )
    page.get_by_test_id("stChatInput").dispatch_event("dragover", {"dataTransfer": dragged})
    zone = page.get_by_test_id("stChatInput").locator("input[type=file]").first
    zone.dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
    send(page, "Look")
    ended(page)
    press(page, "Edit message")
    page.get_by_label("Your message").fill("Look again")
    assert is_drawn(page.locator('[class*="st-key-draft-"]').get_by_alt_text("dropped.png"))
    page.get_by_role("button", name="Send", exact=True).click()
    shown(page, "2 / 2")
    ended(page)
    assert site.model.images() == [encoded(picture())] and b"Look again" in site.model.bodies[-1]


def test_a_pasted_image_is_attached(site, page):
    box = page.get_by_test_id("stChatInputTextArea")
    box.evaluate(
        """(box, data) => {
            const clipboardData = new DataTransfer();
            const bytes = Uint8Array.from(atob(data), c => c.charCodeAt(0));
            clipboardData.items.add(new File([bytes], "image.png", {type: "image/png"}));
            box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
        }""",
        encoded(picture()),
    )
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
    send(page, "Look")
    ended(page)
    assert site.model.images() == [encoded(picture())]


def test_a_file_that_cannot_be_sent_or_read_is_explained(site, page):
    attach(page, letter_docx=b"PK\x03\x04\x14\0\x06\0\xff")
    send(page, "Read this")
    shown(page, "letter.docx is not an image, a PDF or UTF-8 text")
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Read this")
    site.model.will(refuse(400, "This model does not support image input"))
    attach(page, photo_png=picture())
    send(page, "Look")
    shown(page, "cannot read photo.png")
    shown(page, "Done.")


def test_a_refused_message_can_be_taken_back_with_its_files(site, page):
    site.model.will(say("Hello."), say({"refusal": "No."}))
    send(page, "First")
    ended(page)
    attach(page, notes_txt=b"In a file")
    send(page, "Something refused")
    ended(page, 2)
    shown(page, "refused to answer")
    press(page, "Take it back")
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Something refused")
    expect(page.get_by_text("refused to answer")).to_have_count(0)
    expect(page.locator(".gl-kept")).to_contain_text("notes.txt")
    send(page, "Second")
    ended(page, 2)
    first, answer, second = (message["content"] for message in site.model.requests[-1]["messages"][1:])
    assert (first, answer) == ("First", "Hello.")
    assert "Second" in str(second) and "In a file" in str(second)
    expect(page.locator(".gl-kept")).to_have_count(0)


def test_images_from_a_tool_show_in_its_card_and_nothing_is_fetched_or_run(server, serve, page):
    page.goto(serve("--tools", files.__file__).url)
    node(page, "agent")
    server.will(call("draw", {"url": f"{server.url}/never.png"}))
    send(page, "Draw")
    ended(page)
    images = page.locator(".st-key-transcript .gl-call img")
    expect(images).to_have_count(2)
    assert all(map(is_drawn, images.all())) and page.title() != "ran"
    assert not any("never" in path for path, _ in server.visits)
