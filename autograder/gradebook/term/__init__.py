"""The term's rules: due dates, late days and dropped marks, and the totals that they give."""
