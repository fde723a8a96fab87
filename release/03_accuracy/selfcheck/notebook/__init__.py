"""The part of `selfcheck` that runs in a student's own notebook, and never in the grader."""
