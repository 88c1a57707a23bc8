"""Compiles source files for Windows with MinGW's GCC, as far as syntax, types and warnings go.

The libraries' headers are those of the Linux build. A pass is remembered under a hash of the
environments, the flags, the file and the project's headers that it includes, and holds for any
checkout.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tidy import ROOT, SOURCE_FOLDERS, TORCH_HEADER, with_headers

STAND_INS = ROOT / "tests/windows/include"
DEFINES = """
    NDEBUG NOMINMAX WIN32_LEAN_AND_MEAN UNICODE _UNICODE QT_NO_DEBUG QT_CORE_LIB QT_GUI_LIB
    QT_NETWORK_LIB QT_WIDGETS_LIB C10_USING_CUSTOM_GENERATED_MACROS C10_CUDA_NO_CMAKE_CONFIGURE_FILE
"""
FLAGS = (
    "-std=c++20",
    *("-Wall", "-Wextra", "-Wpedantic", "-Wno-missing-field-initializers", "-Werror"),
    *(f"-D{name}" for name in DEFINES.split()),
    f"-I{ROOT}",
    f"-isystem{STAND_INS}",
)

# What each kind of file is given first. Parsing it is most of a file's time, so it is precompiled.
COMMON = "algorithm chrono filesystem format fstream functional map ranges nlohmann/json.hpp"
PRELUDES = {
    "LibTorch": f"{COMMON} engine/neural/torch.h",
    "Qt Test": f"{COMMON} opencv2/core.hpp json_guard.h",
    "Qt Widgets": f"{COMMON} QtWidgets",
    "plain": COMMON,
}
LEAST_TO_PRECOMPILE = 4

LINUX_BLOCK = re.compile(r"^if\(LINUX\)$.*?^e(?:lse|ndif)", re.MULTILINE | re.DOTALL)
WINDOWS_CODE = re.compile(r"_WIN32|Q_OS_WIN|<windows\.h>")


@dataclass(frozen=True)
class Toolchain:
    command: tuple[str, ...]
    identity: str  # The path of an environment holds the hash of its definition.
    defines: dict[Path, list[str]]  # The project's own, for the files that have some.


def read_toolchain(environment: Path, build: Path) -> Toolchain:
    entries = json.loads((build / "compile_commands.json").read_text())
    folders = {str(environment / "targets/x86_64-linux/include")}
    defines = {}
    for entry in entries:
        words = shlex.split(entry["command"])
        folders |= {
            word for flag, word in zip(words, words[1:], strict=False) if flag == "-isystem"
        }
        defines[Path(entry["file"]).resolve()] = [w for w in words if w.startswith("-DHEADROOM_")]
    # Where the sample expects them, as ONNX Runtime's own releases have no subfolders.
    folders |= {f"{one}/core/session" for one in folders if one.endswith("onnxruntime")}
    # After MinGW's own folders, since the Linux environment has headers of the same names.
    searched = [
        f"-idirafter{folder.replace('linux-g++', 'win32-g++')}"
        for folder in sorted(folders)
        if "_autogen" not in folder
    ]
    compiler = environment / "bin/x86_64-w64-mingw32-g++"
    identity = f"{compiler} {shlex.split(entries[0]['command'])[0]}"
    return Toolchain((str(compiler), *FLAGS, *searched), identity, defines)


def all_sources() -> list[Path]:
    """All but `*_linux.cpp`, and the tests that CMake declares for Linux alone."""
    for_linux = {
        lists.with_name(f"{name}_test.cpp")
        for lists in (ROOT / "tests").rglob("CMakeLists.txt")
        for block in LINUX_BLOCK.findall(lists.read_text())
        for name in re.findall(r"headroom_test\((\w+)", block)
    }
    return sorted(
        file
        for folder in (*SOURCE_FOLDERS, "resources")
        for file in (ROOT / folder).rglob("*.cpp")
        if not file.stem.endswith("_linux") and file not in for_linux
    )


def git(*words: str) -> list[str]:
    """The lines of its answer, and none if it has no answer."""
    command = ["git", "-C", str(ROOT), *words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout.splitlines() if result.returncode == 0 else []


def changed_files() -> set[Path]:
    """What is uncommitted, in the last commit, or not yet upstream, as far as Git knows these."""
    names = git("ls-files", "--others", "--exclude-standard")
    for base in ["HEAD", "HEAD~", *git("merge-base", "HEAD", "@{upstream}")]:
        names += git("diff", "--name-only", base, "--")
    return {ROOT / name for name in names}


def sources_for(files: set[Path], sources: list[Path]) -> list[Path]:
    """The sources among `files`, and one that includes each header among them."""
    chosen = sorted(file for file in files if file.suffix == ".cpp")
    covered = {header for file in chosen for header in with_headers(file)}
    for header in sorted(file for file in files if file.suffix == ".h"):
        users = (file for file in sources if header in with_headers(file))
        if header not in covered and (user := next(users, None)):
            chosen.append(user)
            covered.update(with_headers(user))
    return chosen


def prelude_of(file: Path) -> str:
    headers = with_headers(file)
    if TORCH_HEADER in headers:
        return PRELUDES["LibTorch"]
    if any("#include <QTest>" in header.read_text() for header in headers):
        return PRELUDES["Qt Test"]
    return PRELUDES["Qt Widgets" if file.is_relative_to(ROOT / "ui") else "plain"]


def fingerprint(file: Path, toolchain: Toolchain) -> str:
    inputs = [*sorted(STAND_INS.rglob("*.h")), *with_headers(file)]
    parts = [toolchain.identity, *FLAGS, *toolchain.defines.get(file, []), prelude_of(file)]
    text = "\0".join([*parts, *(each.read_text() for each in inputs)])
    return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def compiles(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def check(due: dict[Path, Path], toolchain: Toolchain, jobs: int) -> list[Path]:
    """Compiles each file, and touches its stamp if it passes. Returns those that do not."""
    users = Counter(prelude_of(file) for file in due)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        headers = {prelude: Path(scratch, f"prelude{at}.h") for at, prelude in enumerate(users)}

        def prepare(prelude: str) -> None:
            headers[prelude].write_text("".join(f"#include <{x}>\n" for x in prelude.split()))
            if users[prelude] >= LEAST_TO_PRECOMPILE:
                compiles([*toolchain.command, "-x", "c++-header", str(headers[prelude])])

        def passes(file: Path) -> bool:
            # What moc generates is not the project's code.
            Path(scratch, f"{file.stem}.moc").touch()
            Path(scratch, f"moc_{file.name}").touch()
            flags = [f"-I{scratch}", "-include", str(headers[prelude_of(file)]), "-fsyntax-only"]
            passed = compiles(
                [*toolchain.command, *toolchain.defines.get(file, []), *flags, str(file)]
            )
            if passed:
                due[file].touch()
            print("ok" if passed else "FAILED", os.path.relpath(file, ROOT), flush=True)
            return passed

        list(pool.map(prepare, users))
        return [file for file, passed in zip(due, pool.map(passes, due), strict=True) if not passed]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run check-windows", description=__doc__)
    for name in ("--environment", "--build", "--cache"):
        parser.add_argument(name, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--changed", action="store_true", help="the changed files, and those with code for Windows"
    )
    choice.add_argument("files", nargs="*", type=Path, default=[], help="default: all")
    options = parser.parse_args()
    for file in options.files:
        if not file.is_file() or file.suffix not in (".cpp", ".h"):
            parser.error(f"{file} is no source file or header")

    sources = all_sources()
    if options.changed:
        wanted = {file for file in changed_files() if file.suffix == ".h" or file in sources}
        wanted |= {file for file in sources if WINDOWS_CODE.search(file.read_text())}
        sources = sources_for(wanted, sources)
    elif options.files:
        sources = sources_for({file.resolve() for file in options.files}, sources)

    options.cache.mkdir(parents=True, exist_ok=True)
    toolchain = read_toolchain(options.environment, options.build)
    stamps = {file: options.cache / fingerprint(file, toolchain) for file in sources}
    due = {file: stamp for file, stamp in stamps.items() if not stamp.exists()}
    failed = check(due, toolchain, options.jobs)
    print(f"{len(stamps)} files: {len(due)} compiled for Windows, {len(failed)} with errors")
    return 0 if stamps and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
