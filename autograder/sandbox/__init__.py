"""Run cells confined, and fetch values. Nothing here knows of points or students.

A `launcher.Launcher` starts the processes, a `session.Session` is one running notebook, and `remote` asks it things.
"""
