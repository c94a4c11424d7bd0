"""Graphs on an Agent Server, reached through `langgraph-sdk`."""

from .engine import RemoteEngine

__all__ = ["RemoteEngine"]
