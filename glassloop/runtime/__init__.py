"""Runs a graph off the page's thread, and turns what it does into events."""
