"""The ladder, and its lessons."""

from ui.learn import page

page.show()
