"""Submissions in from a download, and grades out again."""
