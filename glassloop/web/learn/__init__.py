"""The Learn page: the ladder, and a lesson for each rung and recipe."""
