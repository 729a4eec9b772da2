"""The code that shares a process with a student's. It never imports an exercise, and decides no verdict."""
