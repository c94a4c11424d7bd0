"""The chat, beside the live graph."""

from glassloop.store.database import StoreError
from glassloop.web import entrance
from glassloop.web.chat import damaged_chat, page

entrance.through_the_app()
try:
    page.show()
except StoreError as problem:
    damaged_chat.show(problem)
