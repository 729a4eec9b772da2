"""From a submitted file to a recorded grade: read, repair, run confined, judge, record."""
