"""From the results of an answer to its credit, and to what its author should be told."""
