"""Enrolling students, finding them by name, and taking in their attempts from the exchange."""
