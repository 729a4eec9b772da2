"""What sync.py uses to turn the texts in notebooks/source into notebooks."""
