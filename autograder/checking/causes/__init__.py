"""Find the cause of a wrong answer that matches no listed mistake. Nothing here changes a score.

`explain` tries each method in turn: small edits of the student's code (`edits`, `repairs`), relations to the right
answer (`relations`, `factors`), properties of every right answer (`properties`), and common exceptions (`exceptions`).
One run of the unedited code is recorded (`observing`). Its values rule out edits that would fix the code only by
accident (`evidence`), and show some faults directly (`symptoms`).
The edits run in the process that runs the student's code, so they are never told the right answer.
"""
