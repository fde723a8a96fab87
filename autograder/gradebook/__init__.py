"""The one record: people, attempts, scores, marks, late rules and totals."""
