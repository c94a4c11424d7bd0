"""The Markdown export reads like the chat, and is safe to paste."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.replay.export import markdown_of
from glassloop.replay.export.markdown import as_markdown
from glassloop.replay.export.safe_markdown import escaped, prose, quoted
from glassloop.store.conversations import Conversation
from tests.support.server import call, say

as_html = MarkdownIt("commonmark").enable("table").render  # with HTML and images on, as on GitHub


def test_it_reads_like_the_chat_with_folded_steps_and_the_diagram(glassloop, chat, server):
    answer = "It is **3**, as 1*3*1 is. Use `List<int>`:\n\n1. like so\n\n   ```c++\n   vector<int> a;\n   ```"
    server.will(call("add", {"a": 1, "b": 2}), say(answer))
    chat.ask("What is *1* + 2?")
    html = as_html(glassloop("export", "test", "--markdown")[1])
    assert "<blockquote>\n<p>What is *1* + 2?</p>" in html
    assert "It is <strong>3</strong>, as 1*3*1 is. Use <code>List&lt;int&gt;</code>" in html
    assert "vector&lt;int&gt; a;" in html and "add(a=1, b=2)\n→ 3" in html
    assert re.search(r"<details><summary>3 steps</summary>.*agent: asks for add.*add: success.*</details>", html, re.S)
    assert re.search(r'<code class="language-mermaid">.*flowchart', html, re.S)


def test_a_failure_has_its_traceback(chat, server):
    server.will(call("fail", {"error": "KeyError"}))
    chat.ask()
    assert re.search(r"\*\*Failed\.\*\*.*```pytb\nTraceback.*probes\.py", markdown_of(chat.store, "test"), re.S)


def test_a_fork_and_its_original_name_each_other(chat):
    turn = chat.ask("First")
    chat.store.create(Conversation("other", "Second", parent="test"), [turn.events])
    assert "This turn was forked into “Second” (other)." in markdown_of(chat.store, "test")
    assert "this chat is a fork of “First” (test)." in markdown_of(chat.store, "other")
    chat.store.create(Conversation("third", "Third", parent="test"), [turn.events])
    assert re.findall("This turn was .*", markdown_of(chat.store, "test")) == [
        "This turn was forked into 2 chats, first “Second” (other)."
    ]


def test_the_system_prompt_is_given_as_it_was_sent_and_again_when_it_changes(chat, project):
    for prompt in ("Be brief.", "Be brief.", "Be long."):
        chat.ask(system_prompt=prompt)
    (own := project.chat()).ask()
    prompts = [
        re.findall(r"\*\*System prompt\*\*\n\n```text\n(.*)", markdown_of(each.store, each.thread))
        for each in (chat, own)
    ]
    assert prompts == [["Be brief.", "Be long."], ["You work in a shop. Be kind."]]


def test_an_edited_question_shows_its_new_text_and_control_codes_are_spelt_out():
    turn = Turn(0, [e.TurnStarted(question="old words", setup=AgentSetup())])
    turn.edited_question = "new \x1b[31m words\0"
    html = as_html(as_markdown("Title", [turn]))
    assert r"new \x1b[31m words\x00" in html and "old words" not in html


def test_maths_is_written_as_github_reads_it():
    assert prose("So \\(a_1\\):\n\\[\nx = y\n\\]") == "So $`a_1`$:\n```math\nx = y\n```"
    assert prose(r"| $|x|$ \[1\] | $5 and $10 |") == r"| $`\vert x\vert `$ \[1\] | $5 and $10 |"


PIECES = ["![x](http://a.invalid)", "![x]", "[x]: http://a.invalid", "<img src=x>", "<!--", "!", "[", "\\", "`", "```"]
PIECES += ["mermaid", "~~~", "\n", "\n\n", "\r", "    ", "> ", "- ", "|", "|-|-|", "$", "$$", "\\[", "\\]", "\x1b", "a"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=400)
@given(TEXT, TEXT)
def test_no_text_loads_an_image_or_swallows_what_follows(first, second):
    blocks = [f"# {escaped(first)}", quoted(first), "**Agent**", prose(first), "**Agent**", prose(second), "**End**"]
    html = as_html(markdown := "\n\n".join(blocks))
    assert not re.search("<img|<!--|language-mermaid", html) and "\x1b" not in markdown
    assert html.endswith("<p><strong>End</strong></p>\n")


def test_an_attachment_is_named_and_its_bytes_are_left_out():
    image = {"type": "image", "base64": "QUJD" * 50, "mime_type": "image/png", "extras": {"filename": "cat.png"}}
    markdown = as_markdown("", [Turn(0, [e.TurnStarted(question="Look", setup=AgentSetup(), attachments=(image,))])])
    assert "Attached: cat.png" in markdown and "QUJD" not in markdown
