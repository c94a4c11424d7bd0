"""The chat, beside the live graph."""

from glassloop.store.database import StoreError
from glassloop.web import session
from glassloop.web.chat import damaged_chat, page, watched

try:
    session.enter_chat()
    watched.keep_newest_open()
    page.show()
except StoreError as problem:
    damaged_chat.show(problem)
