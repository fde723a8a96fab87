"""The tables, ours and nbgrader's, and the rows that are read from them and written to them."""
