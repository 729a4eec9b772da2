"""Check claims about distributions, independence and inequalities. docs/derivations.md explains the method.

- `claims` has the kinds of claim, and `notation` reads the name and parameters of a distribution.
- `variables` treats an expression as a function of independent standard normal variables.
- `mistakes` says whether a claim is false, and why. For t and F, `ratios` finds the numerator and the denominator.
- `established` has what the lines above have shown. `rules` and `inequalities` find the rule that leads from there to
  a claim.
- `proof` is what the judge calls.
"""
