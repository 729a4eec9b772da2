"""The facts of a term, and the rules that turn them into grades. Nothing here reads or writes a file.

Start at `facts`, and then read `standing.standing`. It asks `teams` whose facts count, `attempts` which file counts,
`lateness` how late that was, and `scores` what each question earned.
"""
