channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-format=22
  - python=3.12
  - ruff
  - mypy
  - shellcheck
