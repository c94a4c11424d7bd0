"""Runs a file of cases live, each in a conversation of its own, and scores the answers."""
