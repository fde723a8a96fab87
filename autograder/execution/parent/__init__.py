"""The warm parent, and how the grader starts, watches and ends its children."""
