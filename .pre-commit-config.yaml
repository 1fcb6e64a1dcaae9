# `pre-commit install` turns these on. They run the project's own lint, so they agree with .ci/run.
default_install_hook_types: [pre-commit, pre-push]
repos:
  - repo: local
    hooks:
      - id: lint
        name: style, format and imports
        entry: python3 run.py lint --only style format imports
        language: system
        types_or: [python, toml]
        pass_filenames: false
        stages: [pre-commit]
      # mypy is slow without its cache, so it waits for the push.
      - id: types
        name: types
        entry: python3 run.py lint --only types
        language: system
        types_or: [python, toml]
        pass_filenames: false
        stages: [pre-push]
