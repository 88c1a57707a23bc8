"""The usual PyTorch loop, with Headroom's default augmentation, clipping and weight average.

Arguments: LOG DATASET WEIGHTS SIZE BATCH THREADS DEVICE, where the dataset is in YOLO's layout.
"""

import itertools
import math
import random
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
import yaml
from PIL import Image
from pytorch_network import Fcos, losses_of_steps
from safetensors.torch import load_file
from watch import Log


def canvas_for(files, size):
    """As Headroom's: the smallest that holds every resized image. -> width, height"""
    sizes = np.array([Image.open(file).size for file in files])
    largest = (sizes * size / sizes.max(1, keepdims=True)).round().max(0)
    return [32 * math.ceil(side / 32) for side in largest]


def colour_matrix():
    brightness, contrast, saturation = (random.uniform(1 - x, 1 + x) for x in (0.3, 0.2, 0.4))
    gain = brightness * contrast
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    return np.hstack([gain * mixing, np.full((3, 1), 128 * (brightness - gain))])


class Samples(torch.utils.data.Dataset):
    def __init__(self, folder, size):
        self.files, self.size = sorted((folder / "images/train").iterdir()), size
        self.canvas = canvas_for(self.files, size)
        texts = ((folder / f"labels/train/{file.stem}.txt").read_text() for file in self.files)
        self.rows = [np.array(text.split(), np.float32).reshape(-1, 5) for text in texts]

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        width, height = self.canvas
        cells = [(0, 0, width, height)]
        if random.random() < 0.5:
            x, y = (round(random.uniform(0.25, 0.75) * side) for side in self.canvas)
            cells = [(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)]
        pixels = np.full((height, width, 3), 114, np.uint8)
        indices = [index, *random.choices(range(len(self)), k=len(cells) - 1)]
        parts = [self.place(*part, pixels) for part in zip(indices, cells, strict=True)]
        boxes, labels = map(np.concatenate, zip(*parts, strict=True))
        target = torch.from_numpy(boxes).float(), torch.from_numpy(labels).long()
        return torch.from_numpy(pixels.transpose(2, 0, 1).copy()), target

    def place(self, index, cell, pixels):
        image = cv2.imread(str(self.files[index]), cv2.IMREAD_COLOR_RGB)
        factor = self.size / max(image.shape) * 1.4 ** random.uniform(-1, 1)
        image = cv2.resize(image, None, fx=factor, fy=factor)
        size, rows = np.array(image.shape[1::-1]), self.rows[index].copy()
        if random.random() < 0.5:
            image, rows[:, 1] = cv2.flip(image, 1), 1 - rows[:, 1]

        first, last = np.array(cell[:2]), np.array(cell[2:])
        origin = first + ([random.random(), random.random()] * (last - first - size)).astype(int)
        first, last = np.maximum(first, origin), np.minimum(last, origin + size)
        (x1, y1), (x2, y2) = first - origin, last - origin
        visible = cv2.transform(image[y1:y2, x1:x2], colour_matrix())
        pixels[first[1] : last[1], first[0] : last[0]] = visible

        centres, sides = rows[:, 1:3] * size + origin, rows[:, 3:] * size
        corners = [(centres + sign * sides / 2).clip(first, last) for sign in (-1, 1)]
        kept = (corners[1] - corners[0]).prod(1) > 0.3 * sides.prod(1)
        return np.hstack(corners)[kept], rows[kept, 0]


def collate(samples):
    images, targets = zip(*samples, strict=True)
    return torch.stack(images), targets


def classes_in(folder):
    return len(yaml.safe_load((folder / "data.yaml").read_text())["names"])


def train(log, folder, weights, size, batch, threads, device):
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    on_card = device != "cpu"
    model = Fcos(classes_in(folder))
    missing, _ = model.backbone.load_state_dict(load_file(weights), strict=False)
    assert not missing, missing
    loader = torch.utils.data.DataLoader(
        Samples(folder, size),
        batch,
        shuffle=True,
        drop_last=True,
        collate_fn=collate,
        num_workers=min(max(threads // 2, 1), 8),
        persistent_workers=True,
        pin_memory=on_card,
    )
    start = time.perf_counter()
    batches = itertools.chain.from_iterable(itertools.repeat(loader))
    for loss in losses_of_steps(model, batches, device):
        assert math.isfinite(loss)
        log.write("step", loss=loss, seconds=time.perf_counter() - start)
        start = time.perf_counter()


if __name__ == "__main__":
    file, dataset, backbone = map(Path, sys.argv[1:4])
    train(Log(file), dataset, backbone, *map(int, sys.argv[4:7]), sys.argv[7])
