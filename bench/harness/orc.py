"""CSV to ORC, and the ORC that pyarrow wrote to Parquet, against the quicker of pyarrow's two ways."""

import sys
from pathlib import Path

from harness import inputs
from harness.contest import Setup, outcome
from harness.inputs import Input
from harness.programs import output_of
from harness.timing import prepare

PEER = "harness.peers.with_pyarrow_orc"
WAYS = ["table", "stream"]


def run_pyarrow(way: str, csv: Path, output: Path) -> float:
    prepare(output)
    return float(output_of([sys.executable, "-m", "harness.peers", "pyarrow_orc", way, csv, output]))


def race(setup: Setup, source: Input, job: str, verb: str, start: Path, suffix: str) -> dict[str, str]:
    folder = setup.empty_folder("orc")
    ours, theirs = folder / f"tarn{suffix}", folder / f"pyarrow{suffix}"

    def run_round() -> dict[str, float]:
        prepare(ours)
        times = {"tarn": setup.run_tarn(folder, ["copy", start, ours])[0]}
        return times | {way: run_pyarrow(f"{verb}_{way}", source.csv, theirs) for way in WAYS}

    title = f"{job}: {inputs.TITLES[source.name]}"
    seconds = setup.medians(title, run_round)
    output_of([sys.executable, "-m", PEER, "agree", ours, theirs])
    return outcome(title, seconds["tarn"], "pyarrow", min(seconds[way] for way in WAYS))


def compare(setup: Setup, source: Input) -> list[dict[str, str]]:
    output_of([sys.executable, "-m", PEER, "prepare", source.csv])
    return [
        race(setup, source, "CSV to ORC", "write", source.csv, ".orc"),
        race(setup, source, "ORC to Parquet", "read", source.csv.with_suffix(".orc"), ".parquet"),
    ]
