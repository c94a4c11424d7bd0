"""The tools, and a lab for their errors."""

from glassloop.web.tool_lab import page

page.show()
