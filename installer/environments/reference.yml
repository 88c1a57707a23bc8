# The Python libraries that tests/reference compares Headroom with. The product needs none of them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - timm
  - safetensors
  - pycocotools
  - torchvision
  - transformers
  - scipy
  - ultralytics
  - onnx
  - onnxruntime=*=*cpu
  - py-opencv
