"""The course on disk.

`course` knows where each file belongs, and `ledger` stores the facts, in the JSON that `encoding` makes of them.
`judgements` puts the checker's results into their stored form, and `joining` merges two copies of a record.
"""
