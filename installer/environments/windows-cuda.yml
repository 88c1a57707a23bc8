channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.28
  - ninja
  - ccache>=4.8
  - libtorch=2.10.0=cuda128_mkl*
  - qt6-main=6.11
  - libopencv=4.13
  - libprotobuf
  - onnxruntime-cpp=1.24.2=*cpu
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  - pugixml=1.15
  - cli11=2
  - rapidcheck
  - libzip=1
  - zlib
  # CUDA 13 and cuDNN 9.11 drop every card before Turing.
  - cuda-version=12.8
  - libcudnn=9.10.2.21
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvml-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcusparse-dev
  - libcusolver-dev
