"""One submission: run it, and score it."""
