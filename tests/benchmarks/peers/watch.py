"""Times and weighs a training from outside its process, in the same way for every trainer.

A trainer appends JSON lines to a log: a `step` event after each batch, and a `validation` event
with `ap50`. Nothing here imports PyTorch, whose pages would then be shared with the trainers.
"""

import contextlib
import json
import subprocess
import time
from dataclasses import dataclass

import psutil

WARM_UP_SECONDS = 1.5


class Log:
    def __init__(self, file):
        self.file = file

    def write(self, event, **fields):
        with self.file.open("a") as stream:
            print(json.dumps({"event": event, **fields}), file=stream)

    def read_from(self, offset):
        """The whole lines after that many bytes, and the offset after them."""
        if not self.file.exists():
            return [], offset
        with self.file.open("rb") as stream:
            stream.seek(offset)
            text = stream.read().rpartition(b"\n")[0]
        return [json.loads(line) for line in text.splitlines()], offset + len(text) + bool(text)


class HostMemory:
    """The peak resident size of the largest process, plus what each other one has to itself."""

    def __init__(self):
        self.peak = 0

    def sample(self, processes):
        with contextlib.suppress(psutil.Error, OSError, StopIteration):
            *others, largest = sorted(processes, key=lambda one: one.memory_info().rss)
            with open(f"/proc/{largest.pid}/status") as status:  # noqa: PTH123
                kibibytes = next(line for line in status if line.startswith("VmHWM")).split()[1]
            private = sum(one.memory_full_info().uss for one in others)
            self.peak = max(self.peak, 1024 * int(kibibytes) + private)


class CardMemory:
    """How much fuller the first card gets than it was at the start."""

    def __init__(self):
        self.peak, self.before = 0, self.used()

    @staticmethod
    def used():
        query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        return int(subprocess.check_output(query)) << 20

    def sample(self, _processes):
        self.peak = max(self.peak, self.used() - self.before)


@dataclass
class Trainer:
    command: list
    log: Log
    batch: int
    on_card: bool

    def watch(self, has_seen_enough):
        """The events, each with the time `at` which it came, and the peak memory."""
        memory = CardMemory() if self.on_card else HostMemory()
        events, offset, sampled = [], 0, 0
        errors = self.log.file.parent.with_suffix(".errors")
        start = time.perf_counter()
        with errors.open("w") as stream:
            process = psutil.Popen(list(map(str, self.command)), stdout=stream, stderr=stream)
        try:
            while not has_seen_enough(events):
                time.sleep(0.01)
                status, now = process.poll(), time.perf_counter() - start
                new, offset = self.log.read_from(offset)
                events += [event | {"at": now} for event in new]
                if status:
                    raise RuntimeError(f"a trainer failed:\n{errors.read_text()[-3000:]}")
                if status == 0:
                    break
                if now > sampled + 0.5:
                    memory.sample([process, *process.children(recursive=True)])
                    sampled = now
        finally:
            if process.poll() is None:
                family = [process, *process.children(recursive=True)]
                memory.sample(family)
                for member in family:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()
        return events, memory.peak

    def pace(self, seconds):
        """Lets it warm up for a step or more, and then times whole steps for at least that long."""

        def steady(events):
            steps = [event for event in events if event["event"] == "step"]
            # A first step that was long has warmed everything up by itself.
            since = steps[0]["at"] - steps[0]["seconds"] + WARM_UP_SECONDS if steps else 0
            return [step for step in steps if step["at"] >= since]

        def span(steps):
            return steps[-1]["at"] - steps[0]["at"] if steps else 0

        events, peak = self.watch(lambda events: span(steady(events)) >= seconds)
        steps = steady(events)
        first = next(event for event in events if event["event"] == "step")
        return {
            "images_per_second": sum(s.get("images", self.batch) for s in steps[1:]) / span(steps),
            "peak_bytes": peak,
            "first_step_seconds": first["at"],
        } | (
            {
                "data_wait": sum(step["wait_seconds"] for step in steps[1:]) / span(steps),
                "micro_batch": steps[-1]["micro_batch"],
            }
            if "wait_seconds" in first
            else {}
        )

    def race(self, ap50):
        """Runs until a validation reaches that, or to the end."""

        def best(events):
            return max((event.get("ap50", 0) for event in events), default=0)

        events, _ = self.watch(lambda events: best(events) >= ap50)
        return {
            "reached": best(events) >= ap50,
            "best_ap50": best(events),
            "seconds": events[-1]["at"],
            "epochs": sum(event["event"] == "validation" for event in events),
        }
