"""The course's web site, with its slides and its search."""
