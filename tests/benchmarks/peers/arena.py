"""The data, device and threads that all the trainers get, and how each is started on them."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from PIL import Image
from watch import Log, Trainer

HERE = Path(__file__).parent
ENDLESS = 100_000
# Its default. For an endless run it would choose MuSGD, which is several times slower on a CPU.
ULTRALYTICS_EPOCHS = 100


def json_from(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed:\n{result.stderr[-3000:]}")
    return json.loads(result.stdout)


def enlarge(source, target, side=2560, count=24):
    """A dataset of large JPEGs, each one image of a YOLO dataset repeated in a grid."""
    for kind in ("images", "labels"):
        (target / kind / "train").mkdir(parents=True)
    (target / "data.yaml").write_text((source / "data.yaml").read_text())
    for file in sorted((source / "images/train").iterdir())[:count]:
        image, sheet = Image.open(file), Image.new("RGB", (side, side))
        text = (source / f"labels/train/{file.stem}.txt").read_text()
        rows, (width, height) = [], image.size
        for column, row in itertools.product(range(side // width), range(side // height)):
            sheet.paste(image, (column * width, row * height))
            for label, x, y, w, h in (map(float, line.split()) for line in text.splitlines()):
                box = (x + column) * width, (y + row) * height, w * width, h * height
                rows.append(" ".join([f"{label:.0f}", *(str(value / side) for value in box)]))
        sheet.save(target / f"images/train/{file.stem}.jpg", quality=90)
        (target / f"labels/train/{file.stem}.txt").write_text("\n".join(rows))


class Arena:
    """Without bccd or aircraft in `data`, Headroom's generated sample stands in for them.

    Without nuclei, masks are not measured.
    """

    def __init__(self, program, data, scratch):
        self.program, self.scratch, self.numbers = program, scratch, itertools.count()
        self.system = self.headroom("doctor", "--quick")
        self.on_card = any(device["name"] == "cuda:0" for device in self.system["devices"])
        self.device = "cuda:0" if self.on_card else "cpu"
        self.threads = len(os.sched_getaffinity(0))
        self.project, self.large, self.yolo = (scratch / n for n in ("project", "large", "yolo"))

        has = {name: bool(data) and (data / name).is_dir() for name in ("bccd", "aircraft")}
        self.data = [name if present else "sample" for name, present in has.items()]
        making = ["import", data / "bccd"] if has["bccd"] else ["sample"]
        self.headroom(*making, "--project", self.project)
        self.headroom("export-dataset", self.project, "--format", "yolo", "--out", self.yolo)
        large = data / "aircraft" if has["aircraft"] else scratch / "sheets"
        if not has["aircraft"]:
            enlarge(self.yolo, large)
        self.headroom("import", large, "--project", self.large)

        self.masks, self.yolo_masks = None, scratch / "yolo-masks"
        if data and (data / "nuclei").is_dir():
            self.masks = scratch / "masks"
            self.data.append("nuclei")
            self.headroom("import", data / "nuclei", "--project", self.masks)
            self.headroom(
                "export-dataset", self.masks, "--format", "yolo", "--out", self.yolo_masks
            )

        # This also fetches the backbone, which the peer then reads too.
        self.run = scratch / "brief"
        brief = [
            "--model",
            "fcos-resnet18",
            "--size",
            320,
            "--batch",
            2,
            "--steps",
            2,
            *self.execution(),
        ]
        self.headroom("train", self.project, "--run", self.run, *brief)
        self.backbone = json.loads((self.run / "run.json").read_text())["initial_weights"]

    def headroom(self, *arguments):
        return json_from(self.program, *arguments, "--json")

    def execution(self):
        return ["--device", self.device, "--threads", self.threads]

    def plan(self, project, *flags):
        return self.headroom("plan", project, *flags, *self.execution())

    def new_log(self):
        return Log(self.scratch / f"run-{next(self.numbers)}" / "events.jsonl")

    def ours(self, model, batch, *flags, epochs=ENDLESS, project=None):
        project, log = project or self.project, self.new_log()
        flags = ["--model", model, "--batch", batch, "--epochs", epochs, "--patience", 0, *flags]
        flags += ["--validate-every", ENDLESS if epochs == ENDLESS else 1]
        self.plan(project, *flags)  # A model is measured once, as Python's code is compiled once.
        command = [self.program, "train", project, "--run", log.file.parent, *flags]
        return Trainer(command + self.execution(), log, batch, self.on_card)

    def peer(self, script, setting, size, batch, *more, data=None):
        log = self.new_log()
        log.file.parent.mkdir()
        command = [sys.executable, HERE / script, log.file, data or self.yolo, setting, size, batch]
        return Trainer([*command, self.threads, self.device, *more], log, batch, self.on_card)

    def pytorch(self, size, batch):
        return self.peer("pytorch_train.py", self.backbone, size, batch)

    def ultralytics(self, size, batch, epochs=None):
        more = ["yolo11n", "validate"] if epochs else ["yolo11n"]
        return self.peer("ultralytics_train.py", epochs or ULTRALYTICS_EPOCHS, size, batch, *more)

    def ultralytics_masks(self, size, batch):
        given = ULTRALYTICS_EPOCHS, size, batch, "yolo11n-seg"
        return self.peer("ultralytics_train.py", *given, data=self.yolo_masks)

    def arithmetic(self, size):
        given = [self.yolo, self.run / "last.safetensors", size, self.threads, self.device]
        return json_from(sys.executable, HERE / "arithmetic.py", *given)

    def latencies(self):
        exported = self.headroom("export", self.run, "--out", self.scratch / "model.onnx")
        return {"headroom": exported["latency_ms"], "onnxruntime": exported["exported_latency_ms"]}
