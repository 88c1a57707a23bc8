"""Click to segment against transformers' Sam2Model: the same masks, and no slower."""

import json
import os
import resource
import statistics
import subprocess
import time
import unittest
from pathlib import Path

import torch
from comparison import PROGRAMS, headroom
from PIL import Image
from pycocotools import mask as coco_mask
from transformers import Sam2Model, Sam2Processor

REPOSITORY = "facebook/sam2.1-hiera-tiny"
DATA = Path(os.environ.get("HEADROOM_DATA", "/nonexistent"))
# A box, the points on the object and those off it, as shares of the image.
PROMPTS = [
    (None, [(0.5, 0.5)], []),
    (None, [(0.3, 0.6)], []),
    (None, [(0.5, 0.5), (0.45, 0.65)], [(0.1, 0.1)]),
    ((0.2, 0.2, 0.8, 0.9), [], []),
    ((0.4, 0.3, 0.7, 0.6), [(0.55, 0.45)], []),
]


def first_image(dataset):
    return min(file for file in (DATA / dataset).rglob("*") if file.suffix in (".jpg", ".png"))


@unittest.skipUnless(DATA.is_dir(), "HEADROOM_DATA does not name a folder of real datasets")
class Sam(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.model = Sam2Model.from_pretrained(REPOSITORY).eval()
        cls.processor = Sam2Processor.from_pretrained(REPOSITORY)
        cls.files = [first_image(name) for name in ("voc100", "bccd", "nuclei")]

    @torch.no_grad()
    def encode(self, file):
        image = Image.open(file).convert("RGB")
        pixels = self.processor(images=image, return_tensors="pt").pixel_values
        return image.size, self.model.get_image_embeddings(pixels)

    @torch.no_grad()
    def decode(self, size, embeddings, box, inside, outside):
        prompts = {"input_boxes": [[box]]} if box else {}
        if inside:
            prompts["input_points"] = [[inside + outside]]
            prompts["input_labels"] = [[[1] * len(inside) + [0] * len(outside)]]
        inputs = self.processor(original_sizes=[size[::-1]], return_tensors="pt", **prompts)
        sizes = inputs.pop("original_sizes")
        is_ambiguous = not box and len(inside + outside) == 1
        outputs = self.model(image_embeddings=embeddings, multimask_output=is_ambiguous, **inputs)
        best = outputs.iou_scores.argmax().item()
        masks = self.processor.post_process_masks(outputs.pred_masks[:, :, best, None], sizes)
        return masks[0][0, 0].numpy(), outputs.iou_scores.max().item()

    def test_masks_match(self):
        for file in self.files:
            size, embeddings = self.encode(file)

            def placed(shares, size=size):
                return [round(share * size[index % 2]) for index, share in enumerate(shares)]

            for shares, on, off in PROMPTS:
                box = shares and placed(shares)
                inside, outside = list(map(placed, on)), list(map(placed, off))
                flags = [f"--point={x},{y}" for x, y in inside]
                flags += [f"--not={x},{y}" for x, y in outside]
                if box:
                    flags.append(f"--box={box[0]},{box[1]},{box[2] - box[0]},{box[3] - box[1]}")
                (found,) = headroom("segment", file, *flags, "--device", "cpu")
                ours = coco_mask.decode(found["segmentation"]).astype(bool)
                theirs, score = self.decode(size, embeddings, box, inside, outside)
                iou = (ours & theirs).sum() / (ours | theirs).sum()
                print(f"{file.name} {flags}: IoU {iou:.5f} over {theirs.sum()} px")
                self.assertGreaterEqual(iou, 0.99)
                self.assertAlmostEqual(found["score"], score, delta=0.01)

    def test_speed_and_memory(self):
        ours = json.loads(subprocess.check_output([PROGRAMS / "time-segmenting", *self.files]))
        encodings, clicks = [], []
        for file in self.files:
            start = time.perf_counter()
            size, embeddings = self.encode(file)
            encodings.append(time.perf_counter() - start)
            for share in (0.3, 0.4, 0.5, 0.6, 0.7):
                start = time.perf_counter()
                self.decode(size, embeddings, None, [[share * side for side in size]], [])
                clicks.append(time.perf_counter() - start)
        theirs = {
            "encoding": statistics.median(encodings),
            "click": statistics.median(clicks),
            "peak": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        }
        print(f"Headroom {ours}, transformers {theirs}")
        self.assertLessEqual(ours["encoding"] / theirs["encoding"], 1)
        self.assertLessEqual(ours["click"] / theirs["click"], 0.5)
        self.assertLess(ours["peak"], 800 << 20)
