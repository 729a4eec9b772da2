"""What grading produces for people to read: the table of grades, and feedback."""
