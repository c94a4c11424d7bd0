"""The tools, and a lab for their errors."""

from glassloop.web import entrance

entrance.through_the_app()

from glassloop.web.tool_lab import page  # noqa: E402 (app.py first waits for LangChain, which two threads must not import at once)

page.show()
