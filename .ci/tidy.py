"""Runs clang-tidy on each source file or unity build that has not passed in its present form.

A pass is remembered under a hash of the tool, its configuration, the compiler flags, the file and
the project's headers that it includes. Libraries count through the flags, since the path of an
environment holds the hash of its definition.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = ("app", "engine", "tests", "ui")
TORCH_HEADER = ROOT / "engine/neural/torch.h"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)

# Outputs, and GCC's precompiled header, which clang cannot read.
DROPPED_WITH_VALUE = {"-o", "-c", "-include", "-MF", "-MT"}
DROPPED = {
    "-MD",
    "-Winvalid-pch",
    "-fpch-preprocess",
    "-Wshadow=local",
    "-Wno-subobject-linkage",
    "-Werror",
}


@dataclass(frozen=True)
class Unit:
    file: Path
    compiler: str
    flags: tuple[str, ...]


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        is_ours = any(file.is_relative_to(ROOT / folder) for folder in SOURCE_FOLDERS)
        if not is_ours and file.parent.name != "Unity":
            continue
        compiler, *words = shlex.split(entry["command"])
        flags = tuple(
            word
            for before, word in zip(["", *words], words, strict=False)
            if word not in DROPPED | DROPPED_WITH_VALUE and before not in DROPPED_WITH_VALUE
        )
        units.append(Unit(file, compiler, flags))
    return units


@functools.cache
def standard_library_flags(compiler: str) -> list[str]:
    """Has clang read the same C and C++ libraries as the compiler of the build."""

    def ask(question: str) -> str:
        return subprocess.check_output([compiler, question], text=True).strip()

    gcc = Path(ask("-print-libgcc-file-name")).resolve().parent
    return [f"--sysroot={ask('-print-sysroot')}", f"--gcc-install-dir={gcc}"]


def with_headers(file: Path) -> list[Path]:
    files = [file]
    for current in files:
        for name in INCLUDE.findall(current.read_text()):
            if (ROOT / name).is_file() and ROOT / name not in files:
                files.append(ROOT / name)
    return files


def fingerprint(unit: Unit, tool_version: str) -> str:
    inputs = [Path(__file__), ROOT / ".clang-tidy", *with_headers(unit.file)]
    parts = [tool_version, *unit.flags, *(file.read_text() for file in inputs)]
    return hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def precompile_torch(units: list[Unit], tool: str, output: Path) -> dict[Unit, list[str]]:
    """The extra flags of the units that include LibTorch, whose parsing is most of their time."""
    users = [unit for unit in units if TORCH_HEADER in with_headers(unit.file)]
    if users:
        clang = [str(Path(tool).with_name("clang-22")), "--driver-mode=g++", "-x", "c++-header"]
        flags = [*users[0].flags, *standard_library_flags(users[0].compiler)]
        subprocess.run(
            [*clang, TORCH_HEADER, "-fpch-instantiate-templates", "-o", output, *flags], check=True
        )
    return {unit: ["-include-pch", str(output)] for unit in users}


def hide_moc_output(folder: Path) -> list[str]:
    """Flags that put empty files in the place of what moc generates, which is not our code."""
    for source in (ROOT / "ui").rglob("*.cpp"):
        (folder / f"moc_{source.name}").touch()
    return ["-iquote", str(folder)]


def check(unit: Unit, tool: str, extra_flags: list[str], stamp: Path) -> bool:
    flags = [*unit.flags, *standard_library_flags(unit.compiler), *extra_flags]
    result = subprocess.run(
        [tool, "--quiet", unit.file, "--", *flags], capture_output=True, text=True, check=False
    )
    if result.returncode == 0:
        stamp.touch()
        print(f"ok {unit.file.relative_to(ROOT)}", flush=True)
    else:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()

    options.cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([options.clang_tidy, "--version"], text=True)
    stamps = {
        unit: options.cache / fingerprint(unit, version) for unit in read_units(options.build)
    }
    due = [unit for unit, stamp in stamps.items() if not stamp.exists()]
    tool = options.clang_tidy
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        extra = precompile_torch(due, tool, Path(scratch) / "torch.pch")
        no_moc = hide_moc_output(Path(scratch))
        passed = list(
            pool.map(
                lambda unit: check(unit, tool, no_moc + extra.get(unit, []), stamps[unit]), due
            )
        )
    print(f"{len(stamps)} files: {len(due)} checked, {passed.count(False)} with findings")
    return 0 if stamps and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
