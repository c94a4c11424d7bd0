"""One ReAct loop, written five ways. For the same replies, each sends the same requests."""

from ..entry import Entry

IMPLEMENTATIONS = (
    Entry(
        "scratch",
        "graphs/scratch.py",
        "From scratch",
        "The loop built by hand: one node calls the model, and one runs the tools.",
        "StateGraph",
    ),
    Entry(
        "create_agent",
        "graphs/prebuilt.py",
        "create_agent",
        "LangChain builds the same loop in one call, and names the agent node “model”.",
        "create_agent",
    ),
    Entry(
        "toolnode",
        "graphs/toolnode.py",
        "ToolNode",
        "The same graph, with LangGraph's ready-made ToolNode to run the tools.",
        "StateGraph",
    ),
    Entry(
        "functional",
        "graphs/functional.py",
        "Functional API",
        "The same loop as a Python while loop, with no graph to declare.",
        "Functional API",
    ),
    Entry(
        "pregel",
        "graphs/pregel.py",
        "Pregel",
        "The same loop on LangGraph's engine, where nodes are linked by channels, not edges.",
        "Pregel",
    ),
)
