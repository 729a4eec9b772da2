"""Keep the record in step with the world outside it.

Into the record:

- `source`, `submitted` and `takeup` read nbgrader's source/, submitted/ and gradebook. To "take up" a change is to
  record it as a fact.
- `receipts` and `completing` enter one student's file, whichever way it came.
- `identities`, `groups` and `worksheets` record what an LMS's sheets say about people, teams and times.

Out of the record:

- `filed` writes submitted/, and `rows` writes the gradebook, through `gradebook`.
- `stamps` says which record the gradebook and the results were made from.
"""
