"""The user's own evaluators, which have LangSmith's signature.

`arguments`, `function` and `serve` also run in the project's Python, so they import only what a LangGraph project has.
"""
