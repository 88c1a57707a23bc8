"""Exported datasets in pycocotools and Ultralytics, and scores against pycocotools."""

import contextlib
import io
import json
import os
import random
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from comparison import Comparison, headroom
from pycocotools import mask as coco_mask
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

    def import_shapes(self):
        """Blobs with holes, and the keypoints and rotated box of each but the last."""
        rng = np.random.default_rng(0)
        images, objects, masks = [], [], {}
        for index in range(8):
            name = f"{index}.png"
            folder = self.scratch / "set" / "train"
            folder.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / name), rng.integers(0, 255, (96, 128, 3), np.uint8))
            images.append({"id": index, "file_name": name, "width": 128, "height": 96})
            centre = [int(value) for value in rng.integers(35, 60, 2)]
            mask = cv2.ellipse(
                np.zeros((96, 128), np.uint8), centre, (30, 20), 20 * index, 0, 360, 1, -1
            )
            masks[name] = cv2.circle(mask, centre, 6, 0, -1)
            encoded = coco_mask.encode(np.asfortranarray(masks[name]))
            common = {"image_id": index, "category_id": 1}
            objects += [
                {
                    **common,
                    "bbox": coco_mask.toBbox(encoded).tolist(),
                    "segmentation": {**encoded, "counts": encoded["counts"].decode()},
                    "keypoints": [centre[0] + 9, centre[1], 2, 0, 0, 0],
                    "rotated_box": [*centre, 40, 20, 20 * index + 5],
                },
                {**common, "bbox": [100, 70, 20, 16]},
            ]
        category = {"id": 1, "name": "ring", "keypoints": ["left", "right"], "skeleton": [[1, 2]]}
        labels = {"images": images, "annotations": objects, "categories": [category]}
        (self.scratch / "set/train.json").write_text(json.dumps(labels))
        headroom("import", self.scratch / "set", "--project", self.scratch / "project")
        return masks, {f"{one['image_id']}.png": one for one in objects if "keypoints" in one}

    def test_pycocotools_reads_masks_and_keypoints(self):
        masks, stated = self.import_shapes()
        headroom("export-dataset", self.scratch / "project", "--out", self.scratch / "coco")
        coco = COCO(self.scratch / "coco/annotations/instances_train.json")
        self.assertEqual(coco.cats[1]["keypoints"], ["left", "right"])
        self.assertGreater(len(coco.imgs), 4)
        for image in coco.imgs.values():
            ring, box = coco.imgToAnns[image["id"]]
            np.testing.assert_array_equal(coco.annToMask(ring), masks[image["file_name"]])
            self.assertEqual(ring["area"], masks[image["file_name"]].sum())
            self.assertEqual(ring["keypoints"], stated[image["file_name"]]["keypoints"])
            self.assertEqual((box["num_keypoints"], len(box["keypoints"])), (0, 6))

    def test_ultralytics_reads_masks_poses_and_rotated_boxes(self):
        os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=str(self.scratch))
        from ultralytics.data.dataset import YOLODataset
        from ultralytics.data.utils import check_det_dataset

        masks, stated = self.import_shapes()

        def labels_of(ours, theirs):
            out = self.scratch / ours
            flags = ("--format", "yolo", "--task", ours, "--out", out)
            headroom("export-dataset", self.scratch / "project", *flags)
            data = check_det_dataset(str(out / "data.yaml"), autodownload=False)
            labels = YOLODataset(data["train"], data=data, task=theirs, augment=False).labels
            self.assertEqual(len(labels), len(list((out / "images/train").iterdir())))
            self.assertTrue(all(len(image["cls"]) == 2 for image in labels))
            return {Path(image["im_file"]).name: image for image in labels}

        for name, image in labels_of("masks", "segment").items():
            polygon = (image["segments"][0] * (128, 96)).round().ravel().tolist()
            drawn = coco_mask.decode(coco_mask.frPyObjects([polygon], 96, 128))[..., 0]
            np.testing.assert_array_equal(drawn, masks[name])
        for name, image in labels_of("keypoints", "pose").items():
            points = (image["keypoints"][0] * (128, 96, 1)).ravel()
            np.testing.assert_allclose(points, stated[name]["keypoints"], atol=1e-3)
        for name, image in labels_of("oriented", "obb").items():
            x, y, width, height, degrees = stated[name]["rotated_box"]
            expected = cv2.boxPoints(((x, y), (width, height), degrees))
            corners = image["segments"][0] * (128, 96)
            np.testing.assert_allclose(np.sort(corners, 0), np.sort(expected, 0), atol=1e-3)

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
