# The trainers that `./run bench` compares Headroom with on a card.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cuda129_mkl*
  - cuda-version=12.9
  - libcudnn=9.10.2.21
  - timm
  - safetensors
  - torchvision
  - ultralytics
  - py-opencv
