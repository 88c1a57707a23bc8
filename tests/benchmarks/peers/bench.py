"""Trains with Headroom, PyTorch and Ultralytics in turn. docs/performance.md has the method."""

import argparse
import contextlib
import json
import operator
import os
import statistics
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from arena import Arena

DENSE, NANO = "fcos-resnet18", "fcos-nano"
RACE_AP50, RACE_EPOCHS = 0.85, 50
TARGETS = {
    "speed_vs_pytorch": (">=", 1.25),
    "memory_vs_pytorch": ("<=", 0.30),
    "speed_in_that_memory_vs_pytorch": (">=", 1),
    "speed_vs_ultralytics": (">=", 1.5),
    "mask_speed_vs_ultralytics": (">=", 1.5),
    "mask_memory_vs_ultralytics": ("<=", 0.333),
    "time_to_accuracy_vs_ultralytics": ("<=", 0.5),
    "speed_when_squeezed": (">=", 0.85),
    "data_wait": ("<=", 0.03),
}


def measure_masks(arena, measure):
    """One run of Headroom gives both ratios: it has a third of the memory that its peer took."""
    theirs = measure("yolo11n_seg_320", arena.ultralytics_masks(320, 8))
    flags = ["--task", "masks", "--size", 320]
    least = arena.plan(arena.masks, "--model", NANO, *flags)["minimum_bytes"]
    flags += ["--memory", f"{max(theirs // 3, least)}B"]
    measure("nano_masks_320", arena.ours(NANO, 8, *flags, project=arena.masks))


def one_round(arena, seconds):
    """Each trainer once, next to the one it is compared with."""
    runs = {}

    def measure(name, trainer):
        runs[name] = trainer.pace(seconds)
        print(f"  {name}: {runs[name]['images_per_second']:.2f} images/s", file=sys.stderr)
        return runs[name]["peak_bytes"]

    measure("pytorch_320", arena.pytorch(320, 8))
    measure("resnet18_320", arena.ours(DENSE, 8, "--size", 320))
    measure("yolo11n_320", arena.ultralytics(320, 8))
    measure("nano_320", arena.ours(NANO, 8, "--size", 320))
    measure("resnet18_tiles", arena.ours(DENSE, 8, "--tile", 320, project=arena.large))

    if arena.masks:
        measure_masks(arena, measure)

    least = arena.plan(arena.project, "--size", 640, "--batch", 16)["minimum_bytes"]

    def within(budget):
        return arena.ours(DENSE, 16, "--size", 640, "--memory", f"{max(budget, least)}B")

    theirs = measure("pytorch_640", arena.pytorch(640, 16))
    measure("resnet18_640_lean", within(theirs // 4))
    whole = measure("resnet18_640", arena.ours(DENSE, 16, "--size", 640, "--micro-batch", 16))
    measure("resnet18_640_squeezed", within(whole // 3))
    return runs


def ratios_of(runs):
    def ratio(ours, theirs, key="images_per_second"):
        return runs[ours][key] / runs[theirs][key]

    masks = "nano_masks_320", "yolo11n_seg_320"
    return {
        "speed_vs_pytorch": ratio("resnet18_320", "pytorch_320"),
        "memory_vs_pytorch": ratio("resnet18_640_lean", "pytorch_640", "peak_bytes"),
        "speed_in_that_memory_vs_pytorch": ratio("resnet18_640_lean", "pytorch_640"),
        "speed_vs_ultralytics": ratio("nano_320", "yolo11n_320"),
        "mask_speed_vs_ultralytics": ratio(*masks) if masks[0] in runs else None,
        "mask_memory_vs_ultralytics": ratio(*masks, "peak_bytes") if masks[0] in runs else None,
        "speed_when_squeezed": ratio("resnet18_640_squeezed", "resnet18_640"),
        "memory_when_squeezed": ratio("resnet18_640_squeezed", "resnet18_640", "peak_bytes"),
        "data_wait": max(
            runs[n]["data_wait"] for n in ("resnet18_320", "nano_320", "resnet18_tiles")
        ),
    }


def medians(tables):
    if not isinstance(tables[0], dict):
        return None if tables[0] is None else statistics.median(tables)
    return {key: medians([table[key] for table in tables]) for key in tables[0]}


def race(arena):
    """If only YOLO11n falls short, the ratio to its whole run is an upper bound."""
    ours = arena.ours(NANO, 8, "--size", 320, epochs=RACE_EPOCHS).race(RACE_AP50)
    theirs = arena.ultralytics(320, 8, RACE_EPOCHS).race(RACE_AP50)
    ratio = ours["seconds"] / theirs["seconds"] if ours["reached"] else None
    return {"time_to_accuracy_vs_ultralytics": ratio, "race": {"nano": ours, "yolo11n": theirs}}


def bench(arena, quick):
    rounds = []
    for number in range(1 if quick else 3):
        print(f"Round {number + 1}", file=sys.stderr)
        rounds.append(one_round(arena, 3 if quick else 8))
    runs, arithmetic, latencies = medians(rounds), arena.arithmetic(320), arena.latencies()
    flops = arithmetic["per_image"] * runs["resnet18_320"]["images_per_second"]
    result = medians([ratios_of(runs) for runs in rounds]) | {
        "time_to_accuracy_vs_ultralytics": None,
        "share_of_sgemm": flops / arithmetic["sgemm"],
        "latency_vs_onnxruntime": latencies["headroom"] / latencies["onnxruntime"],
        "gflops": {"headroom": flops / 1e9, "sgemm": arithmetic["sgemm"] / 1e9},
        "latency_ms": latencies,
        "runs": runs,
        "rounds": [ratios_of(runs) for runs in rounds],
        "data": arena.data,
        "device": arena.device,
        "threads": arena.threads,
        "versions": arena.system["versions"] | {n: version(n) for n in ("torch", "ultralytics")},
    }
    if not quick and arena.data[0] == "bccd":
        # The race takes longer than all the rest, which whoever breaks it off should still have.
        with contextlib.redirect_stdout(sys.stderr):
            print_report(result)
            print(f"\nFrom scratch to AP50 {RACE_AP50}")
        result |= race(arena)
    return result


def print_report(result):
    print(f"On {result['device']} with {result['threads']} threads; {', '.join(result['data'])}\n")
    print(f"{'':<24}{'images/s':>10}{'peak MiB':>10}{'first step':>12}")
    for name, run in result["runs"].items():
        pace, peak = run["images_per_second"], run["peak_bytes"] / 2**20
        print(f"{name:<24}{pace:>10.2f}{peak:>10.0f}{run['first_step_seconds']:>10.1f} s")
    for name, run in result.get("race", {}).items():
        print(f"{name}: AP50 {run['best_ap50']:.3f} in {run['seconds']:.0f} s")
    print()
    for key, (sign, target) in TARGETS.items():
        if (value := result[key]) is None:
            print(f"{key:<34}{'none':>7}  {sign} {target}")
        else:
            met = (operator.ge if sign == ">=" else operator.le)(value, target)
            print(f"{key:<34}{value:>7.3f}  {sign} {target:<6}{'met' if met else 'MISSED'}")
    for key in ("memory_when_squeezed", "share_of_sgemm", "latency_vs_onnxruntime"):
        print(f"{key:<34}{result[key]:>7.3f}")
    print("\nGFLOP/s:", ", ".join(f"{n} {value:.0f}" for n, value in result["gflops"].items()))
    print("Latency:", ", ".join(f"{n} {value:.0f} ms" for n, value in result["latency_ms"].items()))


def main():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--quick", action="store_true", help="one short round, and no race")
    options = parser.parse_args()
    data = Path(os.environ["HEADROOM_DATA"]) if os.environ.get("HEADROOM_DATA") else None
    os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    try:
        with tempfile.TemporaryDirectory() as scratch:
            result = bench(Arena(options.program, data, Path(scratch)), options.quick)
    except RuntimeError as error:
        sys.exit(f"error: {error}")
    if options.json:
        print(json.dumps(result, indent=2))
    else:
        print_report(result)


if __name__ == "__main__":
    main()
