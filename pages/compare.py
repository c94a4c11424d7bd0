"""One question for several implementations, or a fork beside its original."""

from glassloop.web.compare import page

page.show()
