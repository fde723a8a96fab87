"""What the grader, a warm parent and a student's process say to each other."""
