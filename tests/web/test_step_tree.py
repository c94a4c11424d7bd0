"""The Steps tab."""

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.web.live.page_regions import Frame
from glassloop.web.live.patches import patch
from glassloop.web.step_tree import IDLE_MIDDLEWARE, StepTree


def turn_of(*events):
    return Turn(0, [e.TurnStarted(question="Go", setup=AgentSetup()), *events])


def step(name, node, writes=None, **place):
    return [e.StepStarted(step=name, node=node, **place), e.StepFinished(step=name, writes=writes)]


def with_a_sub_agent():
    reply = {"type": "ai", "content": "Tea", "usage_metadata": {"input_tokens": 7, "output_tokens": 2}}
    return turn_of(
        *step("idle", "audit.before_model"),
        *step("busy", "trim.before_model", {"messages": []}),
        e.StepStarted(step="tools", node="tools"),
        e.ToolStarted(call="plain", step="tools", name="add", args={}),
        e.ToolStarted(call="task", step="tools", name="task", args={}),
        e.GraphStarted(graph="g", name="<researcher>", node="tools:researcher", step="tools", tool="task"),
        e.StepStarted(step="inner", node="tools:researcher:model", parent="tools", graph="g"),
        e.ModelStarted(call="m", step="inner"),
        e.ModelReplied(call="m", message=reply),
    )


def test_a_sub_agent_nests_under_its_call_with_its_tokens():
    blocks = StepTree(set()).blocks(with_a_sub_agent())
    assert list(blocks) == [IDLE_MIDDLEWARE, "busy", "tools", "tools/task", "g", "inner"]
    assert "Show 1 middleware step that changed nothing" in blocks[IDLE_MIDDLEWARE]
    assert "<b>add</b>" in blocks["tools"]
    assert "<b>&lt;researcher&gt;</b>" in blocks["g"]
    assert all("7 in, 2 out" in blocks[row] for row in ("tools", "g", "inner"))
    assert "--depth:3" in blocks["inner"]


def test_a_branch_folds_and_idle_middleware_unfolds():
    blocks = StepTree({"g", IDLE_MIDDLEWARE}).blocks(with_a_sub_agent())
    assert list(blocks) == [IDLE_MIDDLEWARE, "idle", "busy", "tools", "tools/task", "g"]
    assert 'aria-expanded="false"' in blocks["g"]


def test_after_two_thousand_steps_the_next_one_sends_one_row():
    turn = turn_of(*(event for number in range(2000) for event in step(f"s{number}", "count", {"n": number})))
    tree, has = StepTree(set()), Frame()
    assert len(patch(has, Frame({"steps": tree.blocks(turn)}))["regions"]["steps"]["then"]) == 2000
    turn.apply(e.StepStarted(step="next", node="count"))
    changes = patch(has, Frame({"steps": tree.blocks(turn)}))["regions"]["steps"]
    assert (changes["keep"], changes["then"], len(changes["html"])) == (2000, ["next"], 1)
