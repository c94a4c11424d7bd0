"""The Tools page: each tool as its author and the model see it, and a lab for errors."""
