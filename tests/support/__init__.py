"""What the tests and the benchmarks share: a scripted model server, probe tools, and the app in Chromium."""
