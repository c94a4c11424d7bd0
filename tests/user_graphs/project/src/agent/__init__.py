"""A user's project. Its package is named `agent`, as that of LangGraph's starter is."""
