"""What an exercise is, and how an answer to one is compared, diagnosed and shown."""
