"""The chat, beside the live graph."""

from glassloop.store.database import StoreError
from glassloop.web.chat import damaged_chat, page

try:
    page.show()
except StoreError as problem:
    damaged_chat.show(problem)
