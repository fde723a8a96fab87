"""Notebooks as data: reading and writing, cells and outputs, code, Markdown and sanitising."""
