"""The term's record: facts are kept, and everything else is derived from them.

Start at `facts`, then `standing.standing`. A `ledger.Ledger` stores the facts. `gradebook` and `filed` are the two
views that nbgrader also writes to, and `takeup` turns what it wrote there into facts.
"""
