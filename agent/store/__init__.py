"""Where conversations are kept. The SQL is written once, in `conversations`, over a small `Database` interface."""
