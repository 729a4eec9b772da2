"""Check a derivation line by line. docs/derivations.md explains the method.

- `setting` reads what the exercise declares, and `lines`, `statements` and `parser` read what the student wrote.
- Before that, `markup` removes decoration, and `phrases` simplifies the wording. `words` and `sentences` find the
  formulas among the words, `roles` says what each is for, and `passages` puts them in order. `citations` finds the
  assumptions that the words name, and `remarks` decides what the equations in sentences mean for the proof.
- `examples` gives every name a numerical value, and `evaluation` computes the value of an expression.
- `steps` says whether a step is true. `reasons` finds the facts that a true step uses, and `false_steps` finds the
  mistake in a false one. `leaps` and `lucky_steps` explain why a true step is refused.
- `distributions` checks lines about distributions, independence and inequalities.
- `goal` says whether the proof is complete, and `judge` writes the reply.
"""
