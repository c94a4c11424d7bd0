"""All that runs a turn again from its log: forks, comparisons and replays, and the files that carry a log."""
