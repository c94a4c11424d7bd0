"""One file for each provider. Its `create` builds LangChain's chat model for that provider, behind the boundary."""

NO_KEY = "none"  # clients insist on a key, or else take one from the environment; a server that needs none ignores it
