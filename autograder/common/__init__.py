"""Small things that every part of the engine uses."""
