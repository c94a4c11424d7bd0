"""Records the graphs that a user's own program runs.

The program writes each run to a file in a spool folder, and a collector process moves the runs into the store.
So the program never waits for a database, and what it had written outlives `kill -9`.
"""
