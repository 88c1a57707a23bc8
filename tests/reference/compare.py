"""Compares Headroom with timm and pycocotools. Usage: compare.py FOLDER_OF_PROGRAMS"""

import contextlib
import io
import json
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import timm
import torch
from huggingface_hub import hf_hub_download
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from safetensors.torch import load_file, save_file

PROGRAMS = Path(sys.argv.pop())
SIZES = ["small", "medium", "large"]
FIGURES = [
    *("ap", "ap50", "ap75", *(f"ap_{size}" for size in SIZES)),
    *("ar1", "ar10", "ar100", *(f"ar_{size}" for size in SIZES)),
]


def headroom(*arguments):
    command = [PROGRAMS / "headroom", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def noisy_detections(truth, rng):
    """Several per object, with tied scores and some of the wrong class."""
    return [
        {
            "image_id": box["image_id"],
            "category_id": box["category_id"] if rng.random() < 0.8 else rng.randint(1, 3),
            "bbox": [value + rng.randint(-12, 12) for value in box["bbox"]],
            "score": rng.randint(1, 9) / 10,
        }
        for box in truth.dataset["annotations"]
        for _ in range(rng.choice([0, 1, 1, 3, 120]))
    ]


class Comparison(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check_backbone(self, name):
        try:
            weights = hf_hub_download(f"timm/{name}.a1_in1k", "model.safetensors")
        except OSError as error:
            self.skipTest(f"cannot download the weights: {error}")
        reference = timm.create_model(name).eval()
        reference.load_state_dict(load_file(weights))
        images = torch.randn(2, 3, 256, 320, generator=torch.Generator().manual_seed(0))
        with torch.no_grad():
            expected = reference.forward_intermediates(images, [2, 3, 4], intermediates_only=True)

        given, written = self.scratch / "input", self.scratch / "output"
        save_file({"images": images}, given)
        program = PROGRAMS / "test-backbone-features"
        subprocess.run([program, f"fcos-{name}", weights, given, written], check=True)
        actual = load_file(written)
        for level, features in enumerate(expected):
            difference = actual[str(level)] - features
            largest = difference.abs().max().item()
            relative = (difference.norm() / features.norm()).item()
            print(
                f"{name} level {level}: largest difference {largest:.1e} among values up to "
                f"{features.max():.0f}, relative L2 {relative:.1e}"
            )
            self.assertLess(largest, 1e-4)

    def test_resnet18_matches_timm(self):
        self.check_backbone("resnet18")

    def test_resnet50_matches_timm(self):
        self.check_backbone("resnet50")

    def test_pycocotools_reads_an_export_and_agrees_on_scores(self):
        headroom("sample", "--project", self.scratch / "project")
        headroom("export-dataset", self.scratch / "project", "--out", self.scratch / "coco")
        labels = self.scratch / "coco/annotations/instances_val.json"
        results = self.scratch / "results.json"
        for seed in range(5):
            with contextlib.redirect_stdout(io.StringIO()):
                truth = COCO(labels)
                results.write_text(json.dumps(noisy_detections(truth, random.Random(seed))))
                evaluation = COCOeval(truth, truth.loadRes(str(results)), "bbox")
                evaluation.evaluate()
                evaluation.accumulate()
                evaluation.summarize()
            scores = headroom("score", "--truth", labels, "--detections", results)
            for figure, expected in zip(FIGURES, evaluation.stats, strict=True):
                self.assertAlmostEqual(scores[figure], expected, delta=1e-9, msg=figure)


if __name__ == "__main__":
    unittest.main(verbosity=2)
