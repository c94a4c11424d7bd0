"""What every model is told by default, and what an empty chat suggests."""

SYSTEM_PROMPT = "You are a helpful assistant. Use a tool when the question needs one. Keep your answers short."

_EXAMPLE_FOR = {
    "calculator": "What is 1234 * 5678?",
    "current_time": "What time is it in Tokyo and in London?",
    "search_flights": "Find flights from London to Paris on 2027-03-15.",
    "send_email": "Email sam@example.com to say that lunch is at noon.",
}
EXAMPLES = tuple(_EXAMPLE_FOR.values())


def examples_for(tool_sources: tuple[str, ...]) -> tuple[str, ...]:
    """Those whose tool is loaded."""
    return tuple(example for tool, example in _EXAMPLE_FOR.items() if tool in tool_sources or not tool_sources)
