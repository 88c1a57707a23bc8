"""Exported datasets in pycocotools and Ultralytics, and scores against pycocotools."""

import contextlib
import io
import json
import os
import random
from collections import Counter

from comparison import Comparison, headroom
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

SIZES = ["small", "medium", "large"]
FIGURES = [
    *("ap", "ap50", "ap75", *(f"ap_{size}" for size in SIZES)),
    *("ar1", "ar10", "ar100", *(f"ar_{size}" for size in SIZES)),
]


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


class Exports(Comparison):
    def test_ultralytics_reads_the_boxes_that_pycocotools_does(self):
        os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=str(self.scratch))
        from ultralytics.data.dataset import YOLODataset
        from ultralytics.data.utils import check_det_dataset

        project = self.scratch / "project"
        counts = headroom("sample", "--project", project)
        for name in ("yolo", "coco"):
            headroom("export-dataset", project, "--format", name, "--out", self.scratch / name)
        data = check_det_dataset(str(self.scratch / "yolo/data.yaml"), autodownload=False)

        total = 0
        for split in ("train", "val", "test"):
            coco = COCO(self.scratch / f"coco/annotations/instances_{split}.json")
            expected = Counter(
                (coco.cats[box["category_id"]]["name"], *(round(side) for side in box["bbox"][2:]))
                for box in coco.anns.values()
            )
            actual = Counter(
                (
                    data["names"][int(label)],
                    round(w * image["shape"][1]),
                    round(h * image["shape"][0]),
                )
                for image in YOLODataset(data[split], data=data, augment=False).labels
                for (label,), (_, _, w, h) in zip(
                    image["cls"], image["bboxes"].tolist(), strict=True
                )
            )
            self.assertEqual(actual, expected)
            total += actual.total()
        self.assertEqual(total, counts["boxes"])

    def test_pycocotools_agrees_on_scores(self):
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
