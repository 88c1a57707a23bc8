"""Exports of trained models, run from Python and through their samples, against `headroom predict`.

The runs are short ones on bccd. They are kept in HEADROOM_RUNS, if that names a folder.
"""

import json
import os
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from comparison import headroom, sample_commands

DATA = Path(os.environ.get("HEADROOM_DATA", "missing"))
SCRATCH = "--weights none"
RECIPES = {
    "fcos-resnet18": "--size 256 --steps 100",
    "fcos-resnet50-c4": "--size 192 --steps 80 --fine-level on",
    "fcos-resnet50": "--size 192 --steps 80",
    "fcos-nano": "--size 256 --steps 250",
    "dfine-n": f"{SCRATCH} --size 192 --steps 250",
    "dfine-s": f"{SCRATCH} --size 160 --steps 200",
    "ssd-mobilenetv1": f"{SCRATCH} --size 192 --steps 250",
    "yolov3": f"{SCRATCH} --size 160 --steps 150 --multi-scale off",
    "faster-rcnn-resnet50": "--size 160 --steps 60 --batch 2",
    "faster-rcnn-resnet101": f"{SCRATCH} --size 160 --steps 60 --batch 2",
    "faster-rcnn-vgg16": "--size 160 --steps 50 --batch 2 --optimizer sgd",
    "tiled": "--model fcos-nano --tile 256 --steps 250",
}
THRESHOLD = "0.1"


def shapes_of(bgr):
    yield bgr
    yield bgr[:, 100:333]
    yield bgr[50:201]
    yield cv2.resize(np.rot90(bgr), (1111, 1500))
    yield cv2.resize(bgr, (131, 97))


def by_runtime(file, photos):
    """As a user would: nothing but the decoded photo goes in."""
    session = onnxruntime.InferenceSession(file)
    names = json.loads(session.get_modelmeta().custom_metadata_map["names"])
    for photo in photos:
        image = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
        outputs = session.run(["boxes", "scores", "labels"], {"image": image})
        for box, score, label in zip(*outputs, strict=True):
            yield photo.name, names[label], score, box


def by_sample(command, file, photos):
    text = subprocess.run([*command, file, *photos], check=True, stdout=subprocess.PIPE).stdout
    for photo, name, score, *box in (line.split("\t") for line in text.decode().splitlines()):
        yield Path(photo).name, name, float(score), np.array(box, float)


@unittest.skipUnless((DATA / "bccd").is_dir(), "HEADROOM_DATA holds no bccd")
class Onnx(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.runs = Path(os.environ.get("HEADROOM_RUNS", cls.scratch))
        cls.samples = cls.scratch / "photos für 試験"
        cls.samples.mkdir()
        for source in sorted((DATA / "bccd").rglob("*.jpg"))[:4]:
            for index, photo in enumerate(shapes_of(cv2.imread(str(source)))):
                cv2.imwrite(str(cls.samples / f"{source.stem}-{index}.jpg"), photo)
        cls.photos = sorted(cls.samples.iterdir())

    def run_of(self, name):
        project, run = self.runs / "bccd", self.runs / name
        if not project.exists():
            headroom("import", DATA / "bccd", "--project", project)
        if not run.exists():
            model = [] if name == "tiled" else ["--model", name]
            usual = ["--batch", "4", "--validate-every", "1000"]
            headroom("train", project, "--run", run, *model, *usual, *RECIPES[name].split())
        return run

    def exported(self, run, *flags):
        file = self.scratch / "model.onnx"
        headroom("export", run, "--out", file, "--threshold", THRESHOLD, *flags)
        onnx.checker.check_model(file, full_check=True)
        return file

    def assert_same(self, what, run, photos, theirs):
        theirs = list(theirs)
        ours = headroom("predict", run, *photos, "--threshold", THRESHOLD)
        rows = defaultdict(list)
        for photo, name, score, box in theirs:
            rows[photo, name].append([*box, score])
        tables = {key: np.array(table) for key, table in rows.items()}
        errors = []
        for one in ours:
            x, y, width, height = one["bbox"]
            table = tables.get((one["file_name"], one["category"]), np.empty((0, 5)))
            apart = np.abs(table - [x, y, x + width, y + height, one["score"]])
            pairs = np.column_stack([apart[:, :4].max(1), apart[:, 4]])
            errors += sorted(pairs[(pairs <= [0.5, 0.005]).all(1)].tolist())[:1]
        count = max(len(ours), len(theirs))
        self.assertGreaterEqual(count, 100, what)
        pixels, score = np.max(errors, axis=0)
        print(f"{what}: {len(errors)} of {count}, within {pixels:.4f} px and {score:.6f}")
        self.assertGreaterEqual(len(errors), 0.99 * count, what)

    def test_every_model(self):
        for name in (model["name"] for model in headroom("models") if "boxes" in model["tasks"]):
            with self.subTest(name):
                run = self.run_of(name)
                self.assert_same(
                    name, run, self.photos, by_runtime(self.exported(run), self.photos)
                )

    def test_the_ready_made_model(self):
        photos = sorted((DATA / "voc100/images").iterdir())[:20]
        file = self.exported("detr-resnet-50", "--images", photos[0])
        self.assert_same("detr-resnet-50", "detr-resnet-50", photos, by_runtime(file, photos))

    def test_the_samples(self):
        # A raw file has the shape of bccd's own images, and its samples resize with OpenCV.
        for name, flags in [("fcos-nano", []), ("tiled", []), ("tiled", ["--raw"])]:
            run, photos = self.run_of(name), self.photos[::5] if flags else self.photos
            file = self.exported(run, *flags)
            for language, command in sample_commands(self.scratch / "model-onnx").items():
                with self.subTest(name=name, flags=flags, language=language):
                    what = " ".join([name, *flags, "in", language])
                    self.assert_same(what, run, photos, by_sample(command, file, photos))

    def test_opencv_runs_raw_fcos(self):
        for name in ["fcos-nano", "fcos-resnet18", "fcos-resnet50"]:
            file = self.exported(self.run_of(name), "--raw")
            session, net = onnxruntime.InferenceSession(file), cv2.dnn.readNetFromONNX(str(file))
            _, _, height, width = session.get_inputs()[0].shape
            for count in [1, 3]:
                photos = [cv2.imread(str(photo)) for photo in self.photos[:count]]
                batch = cv2.dnn.blobFromImages(photos, size=(width, height), swapRB=True)
                net.setInput(batch)
                boxes, scores = net.forward(["boxes", "scores"])
                expected = session.run(["boxes", "scores"], {"images": batch})
                apart = np.abs(boxes - expected[0]).max(), np.abs(scores - expected[1]).max()
                print(f"{name} in OpenCV, batch {count}: {apart[0]:.4f} px and {apart[1]:.6f}")
                self.assertGreater(scores.max(), 0.3)
                self.assertTrue(apart[0] < 0.5 and apart[1] < 0.005, name)
