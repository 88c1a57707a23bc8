"""Semantic scores against NumPy on the files of CamVid, and the samples against `predict`."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from comparison import headroom, sample_commands
from PIL import Image

CAMVID = Path(os.environ.get("HEADROOM_DATA", "missing")) / "camvid"
CLASSES = 11


@unittest.skipUnless(CAMVID.is_dir(), "HEADROOM_DATA holds no camvid")
class Semantic(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        project, cls.whole, cls.tiled = (cls.scratch / n for n in ("project", "whole", "tiled"))
        headroom("import", CAMVID, "--project", project)
        usual = ["train", project, "--task", "semantic", "--batch", "2", "--validate-every", "1000"]
        headroom(*usual, "--run", cls.whole, "--size", "256", "--steps", "40")
        headroom(
            *usual, "--run", cls.tiled, "--weights", cls.whole, "--tile", "200", "--steps", "2"
        )

    def test_scores(self):
        maps = self.scratch / "maps"
        headroom("predict", self.whole, CAMVID / "val", "--label-maps", maps)
        confusion = np.zeros((CLASSES + 1, CLASSES + 1), np.int64)
        for file in (CAMVID / "valannot").iterdir():
            labelled, predicted = (np.array(Image.open(f)) for f in (file, maps / file.name))
            np.add.at(confusion, (labelled[labelled < CLASSES], predicted[labelled < CLASSES]), 1)
        right = confusion.diagonal()[:CLASSES]
        ious = right / ((confusion.sum(0) + confusion.sum(1))[:CLASSES] - right)

        ours = headroom("evaluate", self.whole)
        print(f"mIoU {ours['miou']!r} and {ious.mean()!r}")
        self.assertEqual([one["iou"] for one in ours["classes"]], ious.tolist())
        self.assertAlmostEqual(ours["miou"], ious.mean(), places=15)
        self.assertEqual(ours["pixel_accuracy"], right.sum() / confusion.sum())

    def test_samples(self):
        photo, file = min((CAMVID / "test").iterdir()), self.scratch / "model.onnx"
        for run in (self.whole, self.tiled):
            headroom("export", run, "--out", file, "--images", photo)
            onnx.checker.check_model(file, full_check=True)
            ours = {one["category"]: one["area"] for one in headroom("predict", run, photo)}
            self.assertGreater(len(ours), 3)
            for command in sample_commands(self.scratch / "model-onnx").values():
                text = subprocess.check_output([*command, file, photo], text=True)
                theirs = dict(line.split("\t")[1:] for line in text.splitlines())
                for name in ours | theirs:
                    self.assertAlmostEqual(ours.get(name, 0), int(theirs.get(name, 0)), delta=5)
