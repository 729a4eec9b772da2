"""A notebook as data, with no processes and no database.

Start at `cells.read_cells`, `assignment.read_assignment` and `repair.repair`.
"""
