"""YOLO11n from scratch with Ultralytics' defaults, offline, and on all the threads it is given.

Arguments: LOG DATASET EPOCHS SIZE BATCH THREADS DEVICE MODEL [validate]
"""

import os
import sys
import time
from pathlib import Path

from watch import Log


def train(log, folder, epochs, size, batch, threads, device, name, validate):
    home = log.file.parent
    os.environ |= {"YOLO_CONFIG_DIR": str(home), "YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0"}
    # Ultralytics would set this to 1.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    import torch
    from ultralytics import YOLO, settings, utils

    settings.update({key: False for key, value in settings.items() if value is True})
    # It fetches a font for its plots unless there is one, though it draws none here.
    (utils.USER_CONFIG_DIR / "Arial.ttf").touch()

    step = {}

    def begin(trainer):
        torch.set_num_threads(threads)
        step["start"] = time.perf_counter()

    def count(_module, inputs):
        if isinstance(inputs[0], dict):
            step["images"] = len(inputs[0]["img"])

    def end(_trainer):
        log.write("step", images=step["images"], seconds=time.perf_counter() - step["start"])

    def validated(trainer):
        log.write("validation", ap50=float(trainer.metrics["metrics/mAP50(B)"]))

    model = YOLO(f"{name}.yaml")
    model.add_callback("on_train_start", lambda it: it.model.register_forward_pre_hook(count))
    model.add_callback("on_train_batch_start", begin)
    model.add_callback("on_train_batch_end", end)
    model.add_callback("on_fit_epoch_end", validated)
    model.train(
        data=folder / "data.yaml",
        project=home,
        epochs=epochs,
        imgsz=size,
        batch=batch,
        device=device,
        pretrained=False,
        val=validate,
        save=validate,
        plots=False,
    )


if __name__ == "__main__":
    file, dataset = map(Path, sys.argv[1:3])
    train(Log(file), dataset, *map(int, sys.argv[3:7]), *sys.argv[7:9], "validate" in sys.argv[9:])
