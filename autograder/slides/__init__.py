"""Decks of slides. A deck is written in Markdown, and takes its results, proofs and figures from a lecture by label.

`outline.py` reads the Markdown, and `lecture.py` the notebook. `running.py` runs the lecture for its outputs and
numbers, and `figures.py` draws its figures again with large labels. `deck.py` puts these together as one page.
"""
