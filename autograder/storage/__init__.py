"""The record on disk: `ledger` stores the facts, and `judgements` puts the checker's results into their stored form."""
