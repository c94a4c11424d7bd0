"""Records the HTTP requests of a run, whichever client sends them, and in a replay answers them from the tape.

`sending` wraps a client's function, with the help of one small class for each client. It opens an `Exchange` for each
request: one of `model_exchange` for a request to a model, and one of `services` for any other.
"""
