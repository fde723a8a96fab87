"""What the other parts share: the lectures, their files, the schedule and the templates."""
