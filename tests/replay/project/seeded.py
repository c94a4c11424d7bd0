"""Builds the graph of `odd_graphs.py` that has today's seed."""

import os

from odd_graphs import Plan, graph_for
from today import today


def build():
    os.environ["ODD_GRAPHS_MODEL"] = today("model", "")
    return graph_for(Plan(today("seed", 0), today("changed", False)))
