"""Runs a turn on its recording. A tape stands in for the model and the tools, and a player for the person."""
