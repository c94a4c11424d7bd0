"""Many runs at once: a table, a map of their graph, and charts."""

from glassloop.web.runs import page

page.show()
