"""The kit in a handout, with which a notebook runs where the course is not installed."""
