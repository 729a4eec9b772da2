# These use the tools of the activated environment, so they match .ci/run. To turn them on: pre-commit install
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: biome
        name: biome check
        entry: bash .ci/lint-js --write
        language: system
        files: ^autograder/marking/static/.*\.js$
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: sync-notebooks
        name: rebuild notebooks from their text
        entry: python notebooks/sync.py
        language: system
        files: ^notebooks/
        pass_filenames: false
