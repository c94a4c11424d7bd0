"""Turns a running graph into events. It also runs in a user's environment, so it imports only what LangGraph does."""
