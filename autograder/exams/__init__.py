"""Exams: a plan says which questions to ask, versions are drawn from it once, and papers and quizzes display those."""
