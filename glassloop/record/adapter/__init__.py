"""The adapter to LangGraph: every patch of it, and every read of its loop and its tasks."""
