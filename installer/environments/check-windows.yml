# MinGW's GCC and Windows' headers, for `./run check-windows`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64=14
  - python=3.12
  # CUDA's headers alone, which are the same for every system.
  - cuda-cudart-dev_linux-64=12.9
  - cuda-crt-dev_linux-64=12.9
