"""One agent on any provider's LangChain client, streaming or not."""

import itertools

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain_core.language_models import GenericFakeChatModel
from shop import look_up
from today import today

numbers = itertools.count()


class InProcess(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def graph():
    if not (options := today("model")):
        return create_agent(InProcess(messages=(f"Reply {n}" for n in numbers)), system_prompt=today("prompt", "Hi."))
    return create_agent(init_chat_model(**options, disable_streaming=today("whole", False)), [look_up])
