"""Writes PyTorch's images per second for gpu-check's batch into a file. It needs only PyTorch.

Arguments: FILE [DEVICE SIDE BATCH STEPS]. Without PyTorch or a card, it says so and writes nothing.
"""

import itertools
import sys
import time
from pathlib import Path

OBJECTS, WARM_UP = 8, 3


def images_per_second(device="cuda:0", side=640, batch=16, steps=30):
    import torch
    from pytorch_network import Fcos, losses_of_steps

    if device != "cpu" and not torch.cuda.is_available():
        raise ImportError("this PyTorch sees no card")
    images = torch.randint(256, (batch, 3, side, side), dtype=torch.uint8)
    sizes = (0.1 + 0.3 * torch.rand(batch, OBJECTS, 2)) * side
    corners = torch.rand_like(sizes) * (side - sizes)
    labels = torch.zeros(OBJECTS, dtype=torch.long)
    targets = [(boxes, labels) for boxes in torch.cat([corners, corners + sizes], 2)]
    batches = itertools.repeat((images if device == "cpu" else images.pin_memory(), targets))
    losses = losses_of_steps(Fcos(3), batches, device)
    ends = [time.perf_counter() for _ in itertools.islice(losses, WARM_UP + steps)]
    return batch * steps / (ends[-1] - ends[WARM_UP - 1])


if __name__ == "__main__":
    try:
        speed = images_per_second(*sys.argv[2:3], *map(int, sys.argv[3:]))
        Path(sys.argv[1]).write_text(f"{speed}\n")
    except (ImportError, RuntimeError) as error:
        print(f"PyTorch is not timed: {error}")
