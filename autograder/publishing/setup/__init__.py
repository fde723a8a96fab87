"""Making a course folder with `init`, and bringing it up to date with `upgrade`."""
