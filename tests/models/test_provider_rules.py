"""What only one provider does or demands."""

import json
import os
import re

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress
from glassloop.models.connect import check_model, connect
from glassloop.models.workarounds import RESPONSES_API
from tests.models.test_every_provider import SUM, marks, thinking
from tests.support.chat import Chat
from tests.support.server import Script, call, refuse, say


def paths(server):
    return [path.rpartition("/")[2] for path, _ in server.visits]


@pytest.mark.parametrize(
    ("url", "name", "responses"),
    [
        ("", "gpt-4o-mini", True),
        ("https://api.openai.com/v1/", "anything", True),
        ("http://127.0.0.1:1/v1", "gpt-4o-mini", False),
        ("http://127.0.0.1:1/v1", "gpt-5.5-pro", True),
        ("http://127.0.0.1:1/v1", "gpt-6-luna", True),
    ],
)
def test_which_api_is_tried_first(url, name, responses):
    assert (RESPONSES_API in connect(f"openai:{name}", ModelAddress(url), Limits())._workarounds) == responses


def test_the_switch_to_responses_is_made_once_and_remembered(serve_model):
    server = serve_model("responses")
    turn = Chat().ask()
    assert turn.answered and "Responses API" in marks(turn)
    assert Chat(thread="another").ask().answered
    connect.cache_clear()  # a restart: the conversation itself remembers
    assert Chat().ask().answered
    assert paths(server) == ["completions", "responses", "responses", "responses"]


def test_a_conversation_crosses_from_chat_completions_to_responses(serve_model):
    server, chat = serve_model("responses"), Chat()
    server.will(say({"reasoning_content": "Hm."}, "Hello."), call("add", SUM))
    assert chat.ask(tools=()).answered and chat.ask().answered and chat.ask(tools=()).answered
    assert paths(server) == ["completions", "completions", "responses", "responses", "responses"]
    assert b"Hello." in server.bodies[-1] and server.told() == ["3"]


@pytest.mark.parametrize(
    ("name", "refusal", "asked_for"),
    [
        ("gpt-6-luna", "", {"include", "reasoning"}),
        ("gpt-4o-mini", "", set()),
        ("gpt-6-luna", "Your organization must be verified to generate reasoning summaries.", {"include"}),
        ("scripted", "Encrypted content is not supported with this model.", set()),
    ],
)
def test_responses_asks_for_as_much_reasoning_as_it_can_get(serve_model, name, refusal, asked_for):
    server = serve_model("responses")
    server.will(*[refuse(400, refusal)] * bool(refusal))
    assert Chat("--model", f"openai:{name}").ask().answered
    assert server.requests[-1].keys() & {"include", "reasoning"} == asked_for


def test_reasoning_encrypted_for_another_account_is_left_out(serve_model):
    server = serve_model("responses")
    server.will(thinking("Hm.", say("One.")))
    Chat().ask()
    os.environ["OPENAI_API_KEY"] = "the-key-of-another-account"
    assert "earlier reasoning" in marks(Chat().ask()) and not server.items("reasoning")


@pytest.mark.parametrize("change", [{"system_prompt": "Another."}, {"tools": ("add",)}])
def test_thinking_made_under_another_prompt_is_left_out_for_good(serve_model, agent, change):
    server, chat = serve_model("anthropic"), Chat("--agent", agent)
    server.will(thinking("Old.", say("One.")), thinking("New.", call("add", SUM)))
    chat.ask()
    turn = chat.ask(**change)
    assert turn.answered and marks(turn).count("refused the model's earlier reasoning") == 1
    assert marks(chat.ask(**change)) == ""
    assert [block["thinking"] for block in server.blocks("thinking")] == ["New."]


def test_a_refusal_is_worked_around_only_once_and_only_if_that_changes_the_request(chat, server):
    server.will(refuse(400, "Bad signature"))
    assert not chat.ask().answered and len(server.bodies) == 1
    server.will(thinking("Hm.", call("add", SUM)), refuse(400, "Bad signature"), refuse(400, "Bad signature"))
    assert "Bad signature" in chat.ask(retry=True).end.message and len(server.bodies) == 4


@pytest.mark.parametrize("refusal", [refuse(400, "Not allowed"), say({"refusal": "No."})], ids=["400", "refusal"])
def test_a_message_that_is_always_refused_does_not_block_those_after_it(chat, server, agent, refusal):
    server.otherwise = lambda request: refusal if "Poison" in str(request["messages"]) else say("Done.")
    turns = [chat.ask(question, agent=agent) for question in ("First", "Poison", "Poison again", "Second", "Third")]
    assert [turn.answered for turn in turns] == [True, False, False, True, True]
    assert "never got an answer were left out" in marks(turns[3]) and marks(turns[4]) == ""
    assert [m["content"] for m in server.requests[-1]["messages"][1:]] == ["First", "Done.", "Second", "Done.", "Third"]


def test_deepseek_gets_reasoning_back_with_every_reply(chat, server):
    def objection(request):
        missing = any(m["role"] == "assistant" and not m.get("reasoning_content") for m in request["messages"])
        return "The `reasoning_content` in the thinking mode must be passed back to the API." * missing

    chat.ask(model="openai:another")
    server.objection = objection
    server.will(thinking("Mine.", say("Yes.")))
    assert chat.ask().answered and marks(chat.ask()) == ""
    assert [m["reasoning_content"] for m in server.requests[-1]["messages"][2::2]] == [" ", "Mine."]


def test_mistral_gets_ids_of_nine_characters(chat, server):
    def objection(request):
        wrong = [m for m in request["messages"] if not re.fullmatch("[a-zA-Z0-9]{9}", m.get("tool_call_id", "a" * 9))]
        return "Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9." * bool(wrong)

    server.will(call("add", SUM, "toolu_01"))
    chat.ask(model="openai:another")
    server.objection = objection
    assert chat.ask().answered and marks(chat.ask()) == "" and server.told() == ["3"]


def test_a_server_that_refuses_stream_options_is_sent_none(chat, server):
    server.objection = lambda request: "property 'stream_options' is unsupported" * ("stream_options" in request)
    turn = chat.ask()
    assert turn.answered and "count of tokens" in marks(turn)
    assert marks(chat.ask()) == "" and len(server.bodies) == 3


def test_geminis_compatible_route_takes_over_a_turn_that_another_model_began(home, server):
    def objection(request):
        unsigned = any("extra_content" not in m["tool_calls"][0] for m in request["messages"] if "tool_calls" in m)
        return "Function call is missing a thought_signature in functionCall parts." * unsigned

    chat = Chat("--agent", "create_agent", "--middleware", "approval")
    server.will(call("pay", {"to": "Sam"}))
    assert chat.ask(model="openai:another").pause
    server.objection = objection
    assert chat.answer({"decisions": [{"type": "approve"}]}).answered and server.told() == ["paid Sam"]
    [made] = server.requests[-1]["messages"][2]["tool_calls"]
    assert made["extra_content"] == {"google": {"thought_signature": "skip_thought_signature_validator"}}


@pytest.mark.parametrize("status", [400, 404])
def test_reasoning_that_a_proxy_cannot_look_up_is_left_out(serve_model, status):
    server, chat = serve_model("responses"), Chat()
    gone = "Item with id 'rs_03ede1' not found. Items are not persisted when `store` is set to false."
    server.will(thinking("Hm.", say("One.")), refuse(status, gone))
    assert chat.ask().answered and chat.ask().answered and not server.items("reasoning")


def test_a_missing_key_is_named_and_no_other_is_sent(serve_model):
    for name, variable in [("anthropic", "ANTHROPIC_API_KEY"), ("gemini", "GOOGLE_API_KEY")]:
        server = serve_model(name)
        del os.environ[variable]
        assert f"Set {variable}" in Chat().ask().end.message and not any(server.keys)


def test_gemini_gets_its_signature_back_and_is_asked_for_its_thoughts(serve_model):
    server = serve_model("gemini")
    server.will(thinking("Hm.", call("add", SUM)))
    Chat().ask()
    assert len(server.parts("thoughtSignature")[0]) == 12
    assert "true" in json.dumps(server.requests[-1]["generationConfig"]["thinkingConfig"])


def test_a_prompt_that_gemini_blocks(serve_model):
    serve_model("gemini").will(Script([b'data: {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}\n\n'], None))
    assert "blocked this message" in Chat().ask().end.message


@pytest.mark.parametrize(
    ("about", "flags", "context"),
    [
        ({}, [], 16_384),
        ({"model_info": {"llama.context_length": 8192}}, ["--context-tokens", "50000"], 8192),
        ({"parameters": "stop  x\nnum_ctx   32768"}, [], 32_768),
        ({"capabilities": ["tools"]}, ["--context-tokens", "50000"], 50_000),
    ],
)
def test_ollama_is_given_a_context_and_never_more_than_fits(serve_model, about, flags, context):
    server = serve_model("ollama")
    server.about |= about
    chat = Chat(*flags)
    assert chat.ask().answered and server.requests[-1]["options"]["num_ctx"] == context
    assert "raise --context-tokens" in chat.ask("漢" * (context * 5 // 4)).end.message
    assert chat.ask().answered and len(server.bodies) == 2


def test_another_of_langchains_providers(chat, server, agent):
    os.environ |= {"AZURE_OPENAI_ENDPOINT": server.url, "AZURE_OPENAI_API_KEY": "azure", "OPENAI_API_VERSION": "1"}
    del os.environ["OPENAI_BASE_URL"]
    server.will(refuse(503), call("add", SUM), say("It is ", "3."))
    feed = chat.start(model="azure_openai:scripted", agent=agent)
    turn = feed.finish()
    assert (turn.answer, len(turn.replies), server.told(), len(server.bodies)) == ("It is 3.", 2, ["3"], 3)


@pytest.mark.parametrize(("spec", "cure"), [("nobody:x", "write openai:nobody:x"), ("groq:x", "langchain-groq")])
def test_a_provider_that_is_unknown_or_not_installed(spec, cure):
    with pytest.raises(UsageError, match=cure):
        check_model(spec)


@pytest.mark.parametrize(
    ("model", "hook"),
    [
        (BaseChatModel, "_stream"),
        (BaseChatModel, "_should_stream"),
        (ChatOpenAI, "_convert_chunk_to_generation_chunk"),
        (ChatOpenAI, "_get_request_payload"),
    ],
)
def test_the_hooks_that_we_override_are_still_there(model, hook):
    assert hasattr(model, hook), f"LangChain no longer has {hook}, so what glassloop/models does in it is not done"
