"""The app in a process of its own, and a Chromium page on it."""

import itertools
import os
import shutil
import socket
import subprocess
from contextlib import suppress

from tests.support.chat import COMMAND, PROBES, until

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


def launch_chromium(playwright, *flags):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    return playwright.chromium.launch(
        executable_path=path, args=[*QUIET, LOOPBACK_ONLY, "--no-proxy-server", "--disable-gpu", *flags]
    )


# A hundred ports for each process, below those that the system hands out. So none is taken while a server starts.
_PORTS = itertools.cycle(range(_FIRST_PORT := 11_000 + os.getpid() % 200 * 100, _FIRST_PORT + 100))


def free_port(preferred=None):
    port = preferred or next(_PORTS)
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return port
    return free_port()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


class App:
    """`glassloop serve` with these flags. The tools are the probes unless others are named."""

    def __init__(self, *flags, env, cwd, command=COMMAND, probes=True, port=0):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        tools = ["--tools", PROBES] if probes and "--tools" not in flags else []
        self._how = [command, "serve", "--no-browser", "--port", str(self.port), *tools, *flags], env, cwd
        self.start()

    def start(self):
        command, env, cwd = self._how
        self.process = subprocess.Popen(command, env=env, cwd=cwd, stdout=subprocess.DEVNULL)
        until(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, "the app did not start"

    def kill(self):
        self.process.kill()
        self.process.wait()


def send(page, text):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(text)
    box.press("Enter")


def shown(page, text, exact=False):
    """The first visible element with this text, once there is one."""
    element = page.get_by_text(text, exact=exact).filter(visible=True).first
    element.wait_for()
    return element


def press(page, name):
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def node(page, name, state=None, diagram=0):
    """A node of a diagram, once it is drawn and in this state."""
    selector = f'[data-node="{name}"]' + (f'[data-state="{state}"]' if state else "")
    element = page.locator("iframe").nth(diagram).content_frame.locator(selector).first
    element.wait_for()
    return element


def choose(page, text):
    """Clicks a choice of a switch, a menu, a toggle or a section."""
    shown(page, text, exact=True).click()


def pick(page, label, option):
    """In a select box. Its list closes when the page scrolls, so the scrolling must be over before the click."""
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def ended(page, turns=1):
    """Waits until this many turns are over, and the page has come to rest."""
    page.locator('[data-action="turn"]').nth(turns - 1).wait_for()
    at_rest(page)


def at_rest(page):
    page.locator('.stApp[data-test-script-state="notRunning"]').wait_for()


def keep_sockets(page):
    """From the next load on, `sockets` in the page lists its live connections, each with its `ticket`."""
    page.add_init_script("""
        window.sockets = [];
        window.PlainSocket = WebSocket;
        window.WebSocket = class extends WebSocket {
          constructor(url, protocols) {
            super(url, protocols);
            if (protocols?.[0] === "glassloop") sockets.push(Object.assign(this, { ticket: protocols[1] }));
          }
        };
    """)


def ticket_of(page):
    page.wait_for_function("sockets.at(-1)?.readyState === WebSocket.OPEN")
    return page.evaluate("sockets.at(-1).ticket")


def is_admitted(page, app_url, ticket):
    """Whether this page can open the app's live connection with the ticket."""
    attempt = """([url, ticket]) => new Promise((answer) => {
        const socket = new (window.PlainSocket ?? WebSocket)(url, ["glassloop", ticket]);
        socket.onopen = () => (answer(true), socket.close());
        socket.onclose = () => answer(false);
    })"""
    return page.evaluate(attempt, [app_url.replace("http", "ws", 1) + "_glassloop/live", ticket])
