"""What the comparisons share. HEADROOM_PROGRAMS names the folder of the built programs."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

PROGRAMS = Path(os.environ["HEADROOM_PROGRAMS"])


def headroom(*arguments):
    command = [PROGRAMS / "headroom", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def sample_commands(folder):
    """Builds the C++ sample of an export, and says how to start each."""
    prefix = Path(os.environ["HEADROOM_ENVIRONMENT"])
    headers = ["", "opencv4", "onnxruntime/core/session"]
    libraries = ["onnxruntime", "opencv_core", "opencv_imgcodecs", "opencv_imgproc"]
    build = [prefix / "bin/x86_64-conda-linux-gnu-g++", "-std=c++20", "-Wall", "-Werror"]
    build += [folder / "predict.cpp", "-o", folder / "predict", "-Wl,--allow-shlib-undefined"]
    build += [f"-isystem{prefix}/include/{name}" for name in headers]
    subprocess.run(build + [f"-l{name}" for name in libraries], check=True)
    return {"Python": [sys.executable, folder / "predict.py"], "C++": [folder / "predict"]}


def random_images(count, height, width):
    """Smooth patches, as [N, H, W, 3] of whole numbers up to 255."""
    patches = torch.rand(count, 3, height // 16, width // 16)
    images = torch.nn.functional.interpolate(patches, (height, width), mode="bilinear")
    return (images * 255).round().permute(0, 2, 3, 1).contiguous()


def normalised(images, mean=(0, 0, 0), deviation=(1, 1, 1)):
    return ((images / 255 - torch.tensor(mean)) / torch.tensor(deviation)).permute(0, 3, 1, 2)


def give_life(model, images):
    """Random weights under which every tensor matters and no signal dies out."""
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                constant = parameter.numel() == 1 or parameter.std() == 0
                parameter.add_(torch.randn_like(parameter) * (0.03 if constant else 0))
        for module in model.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 1
                module.weight.uniform_(0.2, 0.4)
                module.bias.uniform_(0, 0.3)
        model.train()(images)
    return model.eval()


class Comparison(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        torch.manual_seed(0)

    def ours(self, task, tensors, *model_and_weights):
        given, written = self.scratch / "input", self.scratch / "output"
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, given)
        program = PROGRAMS / "test-reference-outputs"
        subprocess.run([program, task, given, written, *model_and_weights], check=True)
        return load_file(written)

    def assert_close(self, what, actual, expected, limit=1e-3):
        self.assertEqual(actual.shape, expected.shape, what)
        largest, scale = (actual - expected).abs().max().item(), expected.abs().max().item()
        print(f"{what}: largest difference {largest:.1e} among values up to {scale:.3g}")
        self.assertGreater(scale, 10 * limit, f"{what} is too faint to compare")
        self.assertLess(largest, limit, what)
