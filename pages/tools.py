"""The tools, and a lab for their errors."""

from ui.lab import page

page.show()
