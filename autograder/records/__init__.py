"""What is kept of a term's grading, and where each student stands."""
