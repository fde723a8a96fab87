"""A question: its inputs, what the right answer gives on them, and how an answer is tried."""
