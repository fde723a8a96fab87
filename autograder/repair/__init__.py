"""From the files that a student handed in to cells aligned with the source."""
