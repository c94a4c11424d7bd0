"""The child process that runs a user's graphs. It may import only what installing LangGraph brings."""
