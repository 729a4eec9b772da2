"""nbgrader's side of the course, in both directions.

Into the record: `source`, `submitted` and `takeup` read source/, submitted/ and the gradebook.
Out of it: `filed` and `rows` write submitted/ and the gradebook, and `stamps` says which record they came from.
"""
