"""Find the cause of a wrong value that matches no listed mistake. Nothing here changes a score.

`explain` chooses among three kinds of evidence:

- The value alone, beside the right one (`comparison`).
- The neighbours of the right value, which are what the reference gives after one small change (`neighbours`, with
  `other_fits` and `rebuilding`). These never enter the grader's confined process.
- The statements behind the value (`statements`, `edits`, `methods`). They are read and edited in the student's process,
  which is never told the right value.
"""
