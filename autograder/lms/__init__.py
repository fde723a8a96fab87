"""Work in from an LMS, and marks and feedback back to it."""
