"""One question for several implementations, or a fork beside its original."""

from glassloop.web import entrance

entrance.through_the_app()

from glassloop.web.compare import page  # noqa: E402 (app.py first waits for LangChain, which two threads must not import at once)

page.show()
