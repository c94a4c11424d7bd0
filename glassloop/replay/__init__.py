"""All that runs a turn again from its log: forks, comparisons and replays, and the files that carry a log.

`recorded_turn` reads from a turn what it got from outside, and `playback` gives that to a new run. `verdict` then holds
the two runs against each other, with the help of `matching`. The features built on those are `fork`, `compare` and
`check_conversation`, which is the replay itself.
"""
