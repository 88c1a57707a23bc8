"""Detects objects with a model that Headroom exported. Use this code as you like.

pip install onnxruntime opencv-python
python predict.py MODEL.onnx IMAGE...
"""

import io
import json
import sys
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime

Array = np.ndarray[Any, Any]


class Detection(NamedTuple):
    box: Array  # x1, y1, x2, y2
    score: float
    label: int
    # only for: masks
    masks: tuple[tuple[Array, Array], ...] = ()  # Probabilities, each with the box that it covers
    # end only
    # only for: keypoints
    keypoints: Array = np.empty((0, 3))  # x, y, score
    # end only
    # only for: oriented
    corners: Array = np.empty((0, 2))  # x, y
    # end only


# only for: masks
def mask_of(one: Detection, height: int, width: int) -> Array:
    """The object's pixels in the whole image."""
    pixels = np.zeros((height, width), bool)
    for shares, box in one.masks:
        x1, y1, x2, y2 = box.round().clip(0, [width, height] * 2).astype(int)
        if x2 > x1 and y2 > y1:
            scale = shares.shape[0] / (box[2:] - box[:2])
            shift = (np.array([x1, y1]) + 0.5 - box[:2]) * scale - 0.5
            warp, flags = np.c_[np.diag(scale), shift], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            size = int(x2 - x1), int(y2 - y1)
            stretched = cv2.warpAffine(shares, warp, size, None, flags, cv2.BORDER_REPLICATE)
            pixels[y1:y2, x1:x2] |= stretched > 0.5
    return pixels


# end only
class Detector:
    def __init__(self, file: str) -> None:
        self.session = onnxruntime.InferenceSession(file)
        self.metadata = self.session.get_modelmeta().custom_metadata_map
        self.names = self.setting("names")

    def setting(self, key: str) -> Any:
        return json.loads(self.metadata.get(key, "null"))

    def read(self, file: str) -> Array:
        """The image upright, in 8-bit RGB."""
        # only for: bands
        if file.lower().endswith((".tif", ".tiff")):
            raise ValueError(f"Save the bands {self.setting('bands')} of {file} as a PNG first")
        # end only
        image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if image is None:
            raise ValueError(f"{file} is no image")
        # only for: levels
        if image.dtype != np.uint8 and (levels := self.setting("levels")):
            gain = 255 / (levels["white"] - levels["black"])
            image = ((image - float(levels["black"])) * gain).clip(0, 255).round().astype(np.uint8)
        # end only
        if image.dtype != np.uint8:
            raise ValueError(f"{file} has more than 8 bits, unlike the images this model learnt")
        return np.ascontiguousarray(image[..., ::-1])

    def detect(self, rgb: Array) -> list[Detection]:
        # only for: tiles
        if tiling := self.setting("tiling"):
            tiles = tiles_of(rgb.shape[1], rgb.shape[0], tiling)
            found = [self.run(rgb[y1:y2, x1:x2]) for x1, y1, x2, y2 in tiles]
            merged = merge(tiles, found, tiling)
            return [one for one in merged if one.score >= self.setting("threshold")]
        # end only
        return self.run(rgb)

    def run(self, rgb: Array) -> list[Detection]:
        # only for: raw
        if self.setting("selection"):
            return run_raw(self, rgb)
        # end only
        names = [output.name for output in self.session.get_outputs()]
        rows = zip(*self.session.run(names, {"image": rgb}), strict=True)
        return [self.detection_in(dict(zip(names, row, strict=True))) for row in rows]

    def detection_in(self, row: dict[str, Any]) -> Detection:
        one = Detection(row["boxes"], row["scores"], row["labels"])
        # only for: masks
        if "masks" in row:
            one = one._replace(masks=((row["masks"], row["mask_boxes"]),))
        # end only
        # only for: keypoints
        if skeletons := self.setting("skeletons"):
            one = one._replace(keypoints=row["keypoints"][skeletons[one.label]["rows"]])
        # end only
        # only for: oriented
        one = one._replace(corners=row.get("corners", one.corners))
        # end only
        return one


# only for: raw
def run_raw(detector: Detector, rgb: Array) -> list[Detection]:
    """Resizes, pads, runs and suppresses."""
    _, _, height, width = detector.session.get_inputs()[0].shape
    source = np.array(rgb.shape[1::-1])
    tiling = detector.setting("tiling")
    scale = min(1 if tiling else detector.setting("size") / source.max(), *[width, height] / source)
    w, h = np.maximum(source * scale + 0.5, 1).astype(int)
    canvas = np.full((height, width, 3), detector.setting("padding"), np.float32)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    canvas[:h, :w] = cv2.resize(rgb, (w, h), interpolation=method)
    batch = canvas.transpose(2, 0, 1)[None]
    boxes, scores = detector.session.run(["boxes", "scores"], {"images": batch})

    rule = detector.setting("selection")
    threshold = tiling["threshold"] if tiling else detector.setting("threshold")
    count = max(rule["candidates"], (scores >= rule["uncapped"]).sum())
    best = np.argsort(-scores.ravel(), kind="stable")[:count]
    rows, labels = np.divmod(best, scores.shape[2])
    boxes, scores = boxes[0, rows], scores.ravel()[best]
    areas = np.prod((boxes[:, 2:] - boxes[:, :2]).clip(0), axis=1)
    alive = areas > 0
    found: list[Detection] = []
    for at in np.flatnonzero(scores >= threshold):
        if not alive[at] or (len(found) >= rule["most"] and scores[at] < rule["uncapped"]):
            continue
        # The weaker boxes that this one suppresses vote on where it lies.
        sides = np.minimum(boxes[at, 2:], boxes[:, 2:]) - np.maximum(boxes[at, :2], boxes[:, :2])
        shared = np.prod(sides.clip(0), axis=1)
        voters = (labels == labels[at]) & (shared / (areas + areas[at] - shared) > rule["max_iou"])
        voters[:at], voters[at] = False, True
        alive &= ~voters
        box = np.average(boxes[voters], axis=0, weights=scores[voters] ** 2)
        box = (box.reshape(2, 2) * source / [w, h]).clip(0, source).ravel()
        found.append(Detection(box, scores[at], labels[at]))
    return [one for one in found if (one.box[2:] > one.box[:2]).all()]


# end only
# only for: tiles
def tiles_of(width: int, height: int, tiling: Any) -> Array:
    """Tiles as x1, y1, x2, y2, spread evenly and overlapping."""
    side = tiling["tile"]

    def starts(length: int) -> list[int]:
        travel = max(length - side, 0)
        moves = -(-travel // (side - tiling["overlap"]))
        return [travel * move // max(moves, 1) for move in range(moves + 1)]

    w, h = min(side, width), min(side, height)
    return np.array([[x, y, x + w, y + h] for y in starts(height) for x in starts(width)])


# With left and top negated, outwards is larger on all sides, and an intersection is a minimum.
OUTWARDS = np.array([-1, -1, 1, 1])


def area(sides: Array) -> Any:
    return np.prod((sides[..., :2] + sides[..., 2:]).clip(0), axis=-1)


def shifted(one: Detection, by: Array) -> Detection:
    # only for: masks
    one = one._replace(masks=tuple((shares, box + np.tile(by, 2)) for shares, box in one.masks))
    # end only
    # only for: keypoints
    one = one._replace(keypoints=one.keypoints + np.append(by, 0))
    # end only
    # only for: oriented
    one = one._replace(corners=one.corners + by)
    # end only
    return one._replace(box=one.box + np.tile(by, 2))


def joined(pieces: list[Detection], box: Array) -> Detection:
    """For pieces of which the first is the best."""
    one = pieces[0]._replace(box=box)
    # only for: masks
    one = one._replace(masks=tuple(mask for piece in pieces for mask in piece.masks))
    # end only
    # only for: keypoints
    points = np.stack([piece.keypoints for piece in pieces])
    one = one._replace(keypoints=points[points[..., 2].argmax(0), range(points.shape[1])])
    # end only
    # only for: oriented
    if len(one.corners):
        x, y = (one.corners[1] - one.corners[0]) / np.hypot(*one.corners[1] - one.corners[0])
        axes = np.array([[x, y], [-y, x]])
        turned = np.concatenate([piece.corners for piece in pieces]) @ axes.T
        one = one._replace(corners=corners_of(np.r_[turned.min(0), turned.max(0)]) @ axes)
    # end only
    return one


# only for: oriented
def corners_of(box: Array) -> Array:
    return box[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def rotated_iou_within(window: Array, a: Array, b: Array) -> float:
    a, b, frame = (corners.astype(np.float32) for corners in (a, b, corners_of(window)))
    first, part = cv2.intersectConvexConvex(a, frame)
    shared = cv2.intersectConvexConvex(part, b)[0] if first > 0 else 0
    return shared / (first + cv2.intersectConvexConvex(b, frame)[0] - shared) if shared > 0 else 0


# end only
def merge(tiles: Array, found: list[list[Detection]], tiling: Any) -> list[Detection]:
    """Joins the pieces of each object. Its sides come from the best pieces not cut there."""
    edges = tiles * OUTWARDS
    limits = np.where(edges < edges.max(axis=0), edges - tiling["edge_margin"], np.inf)
    near = [np.flatnonzero(area(np.minimum(edge, edges)) > 0) for edge in edges]
    pieces = []
    for tile, detections in enumerate(found):
        most = max(tiling["most_per_tile"], sum(o.score >= tiling["uncapped"] for o in detections))
        for one in (shifted(one, tiles[tile, :2]) for one in detections[:most]):
            own = one.box * OUTWARDS
            # A box that is cut off here is dropped if another tile shows all of it.
            if (own <= limits[tile]).all() or (own > limits[near[tile]]).any(axis=1).all():
                pieces.append((one, tile))
    if not pieces:
        return []
    pieces.sort(key=lambda piece: -piece[0].score)
    ranked, homes = [one for one, _ in pieces], np.array([tile for _, tile in pieces])
    sides = np.array([one.box for one in ranked]) * OUTWARDS
    labels = np.array([one.label for one in ranked])

    free = np.ones(len(pieces), bool)
    objects = []
    for first in range(len(pieces)):
        if not free[first]:
            continue
        free[first], group = False, [first]
        for piece in group:
            for tile in np.setdiff1d(near[homes[piece]], homes[group]):
                overlap = np.minimum(edges[tile], edges[homes[piece]])
                others = np.flatnonzero(free & (homes == tile) & (labels == labels[piece]))
                part, parts = np.minimum(sides[piece], overlap), np.minimum(sides[others], overlap)
                shared = area(np.minimum(part, parts))
                agree = shared > tiling["least_agreement"] * (area(part) + area(parts) - shared)
                # only for: oriented
                for at in np.flatnonzero(shared > 0) if len(ranked[piece].corners) else []:
                    both = ranked[piece].corners, ranked[others[at]].corners
                    iou = rotated_iou_within(overlap * OUTWARDS, *both)
                    agree[at] = iou > tiling["least_agreement"]
                # end only
                group.extend(others[agree][:1])
                free[group] = False
        box, still_cut = sides[first], np.ones(4, bool)
        for piece in sorted(group):
            box = np.where(still_cut, np.maximum(box, sides[piece]), box)
            still_cut &= sides[piece] > limits[homes[piece]]
        is_whole = (sides[first] <= limits[homes[first]]).all()
        members = [ranked[piece] for piece in ([first] if is_whole else sorted(group))]
        objects.append(joined(members, box * OUTWARDS))
    return objects


# end only
def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    # Redirected output on Windows is otherwise in a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    detector = Detector(sys.argv[1])
    for file in sys.argv[2:]:
        rgb = detector.read(file)
        for one in detector.detect(rgb):
            numbers = [*one.box]
            # only for: masks
            numbers += [mask_of(one, *rgb.shape[:2]).sum()] if one.masks else []
            # end only
            # only for: keypoints
            numbers += [*one.keypoints.ravel()]
            # end only
            # only for: oriented
            numbers += [*one.corners.ravel()]
            # end only
            name, score = detector.names[one.label], f"{one.score:.4f}"
            print(file, name, score, *(f"{x:.2f}" for x in numbers), sep="\t")


if __name__ == "__main__":
    main()
