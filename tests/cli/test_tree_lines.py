"""The terminal tells a turn as a tree, whatever order its parallel branches run in."""

import re

from glassloop.cli.tree_lines import Outline
from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log.turn import Turn


def sub_agent(name):
    usage = {"input_tokens": 1000, "output_tokens": 5}
    return [
        e.ToolStarted(call=name, step="tools", name="task", args={"to": name}),
        e.GraphStarted(graph=name, name=name, node=f"tools:{name}", step="tools", tool=name),
        e.StepStarted(step=f"{name} 1", node=f"tools:{name}:Log.before_model", parent="tools", graph=name),
        e.StepFinished(step=f"{name} 1", writes={}),
        e.StepStarted(step=f"{name} 2", node=f"tools:{name}:model", parent="tools", graph=name),
        e.ModelStarted(call=f"{name} asks", step=f"{name} 2"),
        e.ModelReplied(call=f"{name} asks", message={"type": "ai", "content": "Found", "usage_metadata": usage}),
        e.StepFinished(step=f"{name} 2"),
        e.GraphFinished(graph=name),
        e.ToolFinished(call=name, step="tools", message={"type": "tool", "content": f"From {name}"}),
    ]


def test_sub_agents_are_told_one_after_the_other_and_the_first_while_it_runs():
    turn = Turn(0, [e.TurnStarted(question="Go", setup=AgentSetup())])
    outline, told = Outline(turn), []
    interleaved = [event for pair in zip(sub_agent("ada"), sub_agent("bo"), strict=True) for event in pair]
    for event in [e.StepStarted(step="tools", node="tools"), *interleaved, e.StepFinished(step="tools")]:
        turn.apply(event)
        told += [(re.sub(r"\d+ ms", "1 ms", line), event.kind) for line in outline.new_lines()]
    assert told == [
        (" 1 tools", "graph_started"),
        ('   task(to="ada")', "graph_started"),
        ("      ada", "graph_started"),
        ("          4 model  answers  (1 ms)", "step_finished"),
        ("      ada is done  (1 ms, 1,000 tokens in, 5 out)", "graph_finished"),
        ("   task -> From ada", "tool_finished"),
        ('   task(to="bo")', "tool_finished"),
        ("      bo", "tool_finished"),
        ("          5 model  answers  (1 ms)", "tool_finished"),
        ("      bo is done  (1 ms, 1,000 tokens in, 5 out)", "tool_finished"),
        ("   task -> From bo", "tool_finished"),
    ]


def test_after_a_pause_it_goes_on_inside_the_subgraph():
    def inner(step):
        return e.StepStarted(step=step, node=f"team:{step}", parent="team", graph="team's")

    team = [e.StepStarted(step="team", node="team"), e.GraphStarted(graph="team's", name="", node="team", step="team")]
    paused = [inner("plan"), e.StepFinished(step="plan"), inner("ask"), e.TurnPaused(interrupts=())]
    turn = Turn(0, [e.TurnStarted(question="Go", setup=AgentSetup()), *team, *paused, e.TurnResumed(answers={})])
    outline = Outline(turn)
    told = outline.new_lines()
    for event in [*team, inner("ask"), e.StepFinished(step="ask")]:
        turn.apply(event)
        told += outline.new_lines()
    assert [line.split()[:2] for line in told] == [["1", "team"], ["3", "ask"]]
