# Clang with libFuzzer and the sanitizers, for `./run fuzz`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
