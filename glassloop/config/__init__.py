"""Settings, limits, keys and errors: what every other part needs."""
