channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.28
  - ninja
  - ccache>=4.8
  - libtorch=2.10.0=cpu_mkl*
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
  - nsis=3
