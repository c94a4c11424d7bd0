"""A run is a log of events, and every view is a fold of them. Nothing here imports LangChain, so it loads at once."""
