"""Reads a compiled graph's nodes, edges and source code, without running it."""
