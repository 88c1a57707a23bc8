"""Gives each pixel a class, with a model that Headroom exported. Use this code as you like.

pip install onnxruntime opencv-python
python predict.py MODEL.onnx IMAGE...
"""

import io
import json
import sys
from typing import Any

import cv2
import numpy as np
import onnxruntime

Array = np.ndarray[Any, Any]


def read(file: str, metadata: dict[str, str]) -> Array:
    """The image upright, in 8-bit RGB."""
    # only for: bands
    if file.lower().endswith((".tif", ".tiff")):
        raise ValueError(f"Save the bands {metadata['bands']} of {file} as a PNG first")
    # end only
    image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    # only for: levels
    if image is not None and image.dtype != np.uint8 and "levels" in metadata:
        levels = json.loads(metadata["levels"])
        image = np.interp(image, [levels["black"], levels["white"]], [0, 255]).round().astype("u1")
    # end only
    if image is None or image.dtype != np.uint8:
        raise ValueError(f"{file} is no image of the kind that this model learnt")
    return np.ascontiguousarray(image[..., ::-1])


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    # Redirected output on Windows is otherwise in a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    session = onnxruntime.InferenceSession(sys.argv[1])
    metadata = session.get_modelmeta().custom_metadata_map
    names = json.loads(metadata["names"])
    for file in sys.argv[2:]:
        # A label for each pixel. The one after the last class is the background.
        (label_map,) = session.run(["label_map"], {"image": read(file, metadata)})
        for name, area in zip(names, np.bincount(label_map.ravel()), strict=False):
            if area > 0:
                print(file, name, area, sep="\t")


if __name__ == "__main__":
    main()
