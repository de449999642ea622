"""What the comparisons of crawling and SQL have in common."""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.programs import output_of

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Setup:
    work: Path
    tarn: Path
    duckdb: Path  # runs queries on the DuckDB that tarn links
    repeats: int

    def empty_folder(self, name: str) -> Path:
        folder = self.work / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        os.sync()
        return folder

    @contextmanager
    def apart(self, name: str) -> Iterator["Setup"]:
        """Gives a setup whose folder is removed afterwards, for what is too large to keep."""
        folder = self.empty_folder(name)
        try:
            yield replace(self, work=folder)
        finally:
            shutil.rmtree(folder)

    def run_tarn(self, home: Path, *commands: list[str | Path]) -> tuple[float, Rows]:
        """Returns the seconds of all commands, start-up included, and the rows that the last printed."""
        env = {**os.environ, "TARN_HOME": str(home)}
        start = time.perf_counter()
        outputs = [output_of([self.tarn, *command, "--output", "jsonl"], env) for command in commands]
        return time.perf_counter() - start, [json.loads(line) for line in outputs[-1].splitlines()]

    def run_duckdb(self, *queries: str) -> tuple[float, Rows]:
        """Returns the seconds and the rows of the last query. Those before it finish starting DuckDB up."""
        result = json.loads(output_of([self.duckdb, *queries]))
        return result["seconds"], result["rows"]

    def medians(self, title: str, run_round: Callable[[], dict[str, float]]) -> dict[str, float]:
        """In a round each contender runs once, so that a slow spell of the machine falls on all alike."""
        print(f"{title}: a warm-up, then {self.repeats} timed", file=sys.stderr)
        rounds = [run_round() for _ in range(1 + self.repeats)][1:]
        for label in rounds[0]:
            print(f"  {label:<26}" + " ".join(f"{times[label]:.3f}" for times in rounds), file=sys.stderr)
        return {label: statistics.median(times[label] for times in rounds) for label in rounds[0]}


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def require_equal(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what}: got {found}, not {expected}")


def outcome(job: str, tarn: float, peer: str, seconds: float) -> dict[str, str]:
    """One row of the table of results."""
    return {
        "Job": job,
        "Against": peer,
        "Its time": f"{seconds:.2f} s",
        "tarn": f"**{tarn:.2f} s**",
        "Its time / tarn's": f"**{seconds / tarn:.2f}x**",
    }
