"""`watch`: a score for each submission to nbgrader's exchange, as soon as it arrives."""
