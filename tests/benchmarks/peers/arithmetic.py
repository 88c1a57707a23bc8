"""Prints the operations that one image's training takes, and how many a second sgemm does.

Arguments: DATASET CHECKPOINT SIZE THREADS DEVICE. It fails if the peer's convolutions are not
those of Headroom's checkpoint.
"""

import json
import sys
from pathlib import Path

import torch
from pytorch_network import Fcos
from pytorch_train import Samples, classes_in
from safetensors.torch import load_file
from torch.utils.benchmark import Timer
from torch.utils.flop_counter import FlopCounterMode


def kernels(tensors):
    return sorted(tensor.shape for tensor in tensors if tensor.dim() == 4)


def operations_per_image(folder, checkpoint, size):
    model = Fcos(classes_in(folder))
    ours = [tensor for name, tensor in load_file(checkpoint).items() if name.startswith("weights.")]
    assert kernels(ours) == kernels(model.parameters()), "the peer's network is not Headroom's"
    width, height = Samples(folder, size).canvas
    with FlopCounterMode(display=False) as counter:
        logits, boxes, _ = model(torch.rand(1, 3, height, width))
        (logits.sum() + boxes.sum()).backward()
    return counter.get_total_flops()


def sgemm_per_second(threads, device):
    """The better of MKL and oneDNN on a CPU, as MKL holds back on those that Intel did not make."""
    side = 2048 if device == "cpu" else 8192
    square = torch.rand(side, side, device=device)
    forms = [square, square.to_mkldnn()] if device == "cpu" else [square]
    code = "torch.nn.functional.linear(form, form)"
    timers = [Timer(code, globals={"form": form}, num_threads=threads) for form in forms]
    return 2 * side**3 / min(timer.blocked_autorange(min_run_time=1).median for timer in timers)


if __name__ == "__main__":
    dataset, weights, size, threads, device = sys.argv[1:]
    per_image = operations_per_image(Path(dataset), weights, int(size))
    print(json.dumps({"per_image": per_image, "sgemm": sgemm_per_second(int(threads), device)}))
