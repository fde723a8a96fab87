"""Opening the gradebook, which first brings it to today's format and in step with the course."""
