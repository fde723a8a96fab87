"""What a student's process may read, change and use up."""
