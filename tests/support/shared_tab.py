"""One Chromium tab for test after test. A tab that has compiled the page's scripts loads it in half the time."""

KEEP_COMPILED_SCRIPTS = ["--process-per-site", "--js-flags=--no-flush-bytecode"]
SIZE = {"width": 1280, "height": 720}
# A test that calls one of these, on the page or on its context, changes the tab for good. The next test gets a new one.
LASTING = (
    "add_cookies",
    "add_init_script",
    "emulate_media",
    "expose_binding",
    "expose_function",
    "grant_permissions",
    "new_cdp_session",
    "route",
    "route_web_socket",
    "set_extra_http_headers",
    "set_offline",
)
FORGET = "if (location.protocol.startsWith('http')) { localStorage.clear(); sessionStorage.clear(); }"


class SharedTab:
    def __init__(self, browser):
        self._browser, self._page = browser, None
        self._changed, self._listeners = False, []

    def lend(self):
        if not self._page:
            self._open()
        self._page.set_default_timeout(45_000)
        return self._page

    def take_back(self):
        page, self._page = self._page, None  # kept only if all of the tidying works
        if self._changed or page.is_closed():
            page.context.close()
            return
        while self._listeners:
            page.remove_listener(*self._listeners.pop())
        for other in page.context.pages[1:]:
            other.close()
        page.evaluate(FORGET)
        page.goto("about:blank")
        page.context.clear_cookies()
        page.set_viewport_size(SIZE)
        page.mouse.move(0, 0)
        self._page = page

    def _open(self):
        self._page = page = self._browser.new_context(viewport=SIZE).new_page()
        page.context.set_default_timeout(45_000)
        self._changed, self._listeners = False, []
        for owner in (page, page.context):
            for name in LASTING:
                if method := getattr(owner, name, None):
                    setattr(owner, name, self._noting_a_change(method))
        plain_on = page.on

        def on(event, listener):
            self._listeners.append((event, listener))
            plain_on(event, listener)

        page.on = on

    def _noting_a_change(self, method):
        def call(*arguments, **options):
            self._changed = True
            return method(*arguments, **options)

        return call
