"""Times TPC-H. The program in bench/tpch runs the queries and checks their answers."""

import json
import statistics
import sys
from pathlib import Path

from harness.contest import Setup, outcome
from harness.programs import output_of


def compare(setup: Setup, program: Path, scale: str) -> list[dict[str, str]]:
    print(f"tpch: a warm-up, then {setup.repeats} timed", file=sys.stderr)
    runs = json.loads(output_of([program, f"-work={setup.work}", f"-scale={scale}", f"-repeats={setup.repeats}"]))
    medians = {
        name: {int(number): statistics.median(seconds) for number, seconds in queries.items()}
        for name, queries in runs.items()
    }
    for number in sorted(medians["duckdb"]):
        print(f"  {number:>2}" + "".join(f"{name:>9} {medians[name][number]:.3f}" for name in medians), file=sys.stderr)
    totals = {name: sum(queries.values()) for name, queries in medians.items()}
    return [
        outcome(f"TPC-H at scale {scale}, {name.title()} SQL", totals[name], "bare DuckDB", totals["duckdb"])
        for name in ("athena", "hive")
    ]
