"""One ReAct loop, written five ways. For the same replies, each sends the same requests."""

from ..entry import Entry

IMPLEMENTATIONS = (
    Entry("scratch", "graphs/scratch.py", "From scratch", "A state, two nodes and a router, by hand.", "StateGraph"),
    Entry(
        "create_agent",
        "graphs/prebuilt.py",
        "create_agent",
        "One call. Its “model” is “agent”.",
        "create_agent",
    ),
    Entry("toolnode", "graphs/toolnode.py", "ToolNode", "The hand-built graph, from ready-made parts.", "StateGraph"),
    Entry("functional", "graphs/functional.py", "Functional API", "The loop as a plain while loop.", "Functional API"),
    Entry("pregel", "graphs/pregel.py", "Pregel", "The loop as actors that pass messages over channels.", "Pregel"),
)
