"""The student kit: the notebooks to run, and the packages that they need."""
