"""What every model is told by default, and what an empty chat suggests."""

SYSTEM_PROMPT = "You are a helpful assistant. Use a tool when the question needs one. Keep your answers short."

EXAMPLES = (
    "What is 1234 * 5678?",
    "What time is it in Tokyo and in London?",
    "Find flights from London to Paris on 2027-03-15.",
    "Email sam@example.com to say that lunch is at noon.",
)
