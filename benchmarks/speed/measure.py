"""The wall time and peak memory of a process and its children."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    output: str = ""


def run(command: Sequence[str | Path], status: int = 0) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        peak, ended = [0], threading.Event()

        def watch() -> None:
            while not ended.wait(0.2):
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak[0] = max(peak[0], sum(member.memory_info().rss for member in family))

        threading.Thread(target=watch, daemon=True).start()
        output = process.communicate()[0]
        seconds = time.perf_counter() - start
        ended.set()
        log.seek(0)
        if process.returncode != status:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{log.read()}")
    return Run(seconds, peak[0] / 1e9, output)


def median(measure: Callable[[], Run], times: int) -> Run:
    return sorted((measure() for _ in range(times)), key=lambda one: one.seconds)[times // 2]
