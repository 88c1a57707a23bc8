"""The samples of exported mask, keypoint and oriented models, against `headroom predict`.

The runs are short ones of fcos-nano. They are kept in HEADROOM_RUNS, if that names a folder.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from comparison import headroom, sample_commands

DATA = Path(os.environ.get("HEADROOM_DATA", "missing"))
THRESHOLD = "0.15"


def area_of(mask):
    """The pixels of COCO's compressed run lengths."""
    counts, value, bits = [], 0, 0
    for digit in (ord(letter) - 48 for letter in mask["counts"]):
        value, bits = value + (digit % 32 << bits), bits + 5
        if digit < 32:
            counts.append(value - (digit >= 16) * 2**bits + (counts[-2] if len(counts) > 2 else 0))
            value = bits = 0
    return sum(counts[1::2])


def agrees(one, row):
    x, y, width, height = one["bbox"]
    if not np.allclose(row[:5], [one["score"], x, y, x + width, y + height], atol=0.02):
        return False
    if "segmentation" in one:
        return np.isclose(row[5], area_of(one["segmentation"]), rtol=0.05, atol=4)
    return np.allclose(row[5:], one.get("keypoints", one.get("corners")), atol=0.5)


class TaskSamples(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.runs = Path(os.environ.get("HEADROOM_RUNS", self.scratch))

    def check(self, task, dataset, size, tile):
        if not (DATA / dataset).is_dir():
            self.skipTest(f"HEADROOM_DATA holds no {dataset}")
        project, whole, tiled = (self.runs / name for name in (dataset, task, f"{task}-tiled"))
        if not project.exists():
            headroom("import", DATA / dataset, "--project", project)
        usual = ["train", project, "--task", task, "--batch", "4", "--validate-every", "1000"]
        if not whole.exists():
            headroom(*usual, "--run", whole, "--model=fcos-nano", "--size", size, "--steps=400")
        if not tiled.exists():
            headroom(*usual, "--run", tiled, "--weights", whole, "--tile", tile, "--steps", "20")

        photos = sorted(file for file in (DATA / dataset).rglob("*.*g"))[:8]
        for run in (whole, tiled):
            file = self.scratch / "model.onnx"
            headroom("export", run, "--out", file, "--threshold", THRESHOLD, "--images", photos[0])
            onnx.checker.check_model(file, full_check=True)
            ours = headroom("predict", run, *photos, "--threshold", THRESHOLD)
            for language, command in sample_commands(self.scratch / "model-onnx").items():
                self.assert_same(f"{run.name} in {language}", ours, [*command, file, *photos])

    def assert_same(self, what, ours, command):
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        rows = [np.array(line.split("\t")[2:], float) for line in text.splitlines()]
        same = sum(any(agrees(one, row) for row in rows) for one in ours)
        count = max(len(ours), len(rows))
        print(f"{what}: {same} of {count}")
        self.assertGreaterEqual(count, 8, what)
        self.assertGreaterEqual(same, 0.97 * count, what)

    def test_masks(self):
        self.check("masks", "nuclei", "256", "96")

    def test_keypoints(self):
        self.check("keypoints", "tubes", "320", "320")

    def test_oriented(self):
        self.check("oriented", "thermal", "416", "192")
