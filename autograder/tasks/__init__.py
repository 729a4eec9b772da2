"""What each `mlr` command does, from start to finish. These join the other packages together, and print nothing."""
