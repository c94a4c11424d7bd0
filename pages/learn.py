"""The ladder, and its lessons."""

from ui import entrance

entrance.through_the_app()

from ui.learn import page  # noqa: E402 (app.py first waits for LangChain, which two threads must not import at once)

page.show()
