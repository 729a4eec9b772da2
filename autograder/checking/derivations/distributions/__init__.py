"""Check claims about distributions and independence. docs/derivations.md explains the method.

- `claims` has the kinds of claim, and `notation` reads the name and parameters of a distribution.
- `variables` treats an expression as a function of independent standard normal variables.
- `mistakes` says whether a claim is false, and why.
- `established` has what the lines above have shown, and `rules` finds the rule that leads from those to a claim.
"""
