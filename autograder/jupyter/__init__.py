"""Jupyter's own commands, and two extensions of its server."""
