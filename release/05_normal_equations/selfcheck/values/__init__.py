"""Values, as plain data that can leave a process, and their comparison."""
