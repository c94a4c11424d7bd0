"""The runs of `glassloop eval`."""

from glassloop.web.evaluations import page

page.show()
