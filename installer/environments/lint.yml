channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-format=22
  - clang-22  # for the compiler headers, which clang-tidy needs
  - python=3.12
  - ruff
  - mypy
  - shellcheck
  - actionlint
  - numpy  # for the types in the Python sample
