"""Grading many submissions: the class loop and the pools that it runs on."""
