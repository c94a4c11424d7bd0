"""The ladder, and its lessons."""

from glassloop.web.learn import page

page.show()
