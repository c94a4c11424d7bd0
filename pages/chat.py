"""The chat, beside the live graph."""

from agent.store.database import StoreProblem
from ui import entrance
from ui.chat import page, rescue

entrance.through_the_app()
try:
    page.show()
except StoreProblem as problem:
    rescue.rescue(problem)
