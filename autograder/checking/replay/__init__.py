"""Run some of a notebook's statements again, and change nothing that is the student's. This runs in their process.

`history` reads the cells that have been run, and `effects` finds what each statement reads and changes. `replayer`
chooses the statements to run. They run among `copies` of the notebook's variables, and only their `harmless` parts run.
So the student's data are safe even where `effects` misses a change. `functions` finds the helpers of a function
that is checked, so that the same can be done for them.
"""
