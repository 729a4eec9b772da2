"""The facts of a term, and the rules that turn them into grades. Nothing here reads or writes a file.

Start at `facts`, and then read the function `standing.standing`. It asks these questions in turn:

| Question                                     | Module                  |
|----------------------------------------------|-------------------------|
| Whose facts count for this student?          | `teams`, `directory`    |
| Which of the files that they sent counts?    | `attempts`              |
| When was it due, and how late was it?        | `deadlines`, `lateness` |
| What did each question earn?                 | `scores`, `marks`       |
| Was the work on their own personal table?    | `personal`              |
| Must a person decide something first?        | `holds`, `rivals`       |

An exam has only a score for each student, and its few rules are in `exam_standing`.

Some words have a narrow meaning here:

- An *edition* is one version of the problem set's source.
- An *attempt* is one file that a student handed in.
- A *judgement* is what the automatic checker made of a file, and a *mark* is what a person gave to one answer.
- A *doubt* is a reason why one question needs a person, and a *hold* is a reason why a whole grade is not final.

No grade is ever read back from storage. It is worked out from the facts each time, so a change to a rule also changes
the grades of past problem sets. To change one, first add a case to the table in `tests/test_standing.py`.
"""
