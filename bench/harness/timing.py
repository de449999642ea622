"""Times every tool on one input.

Linux counts a parent's peak memory towards its child's. So this process imports no
peer and reads no data: all of that happens in processes of its own.
"""

import os
import shutil
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from harness.inputs import Input
from harness.peers import PEERS, Peer
from harness.programs import measure, output_of


@dataclass
class Runs:
    """The timed runs of one tool, used in one way."""

    label: str
    output: Path
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0  # measured for tarn only

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass(frozen=True)
class Result:
    source: Input
    tarn: Runs
    tarn_overwrite: Runs
    peers: dict[Peer, dict[str, Runs]]  # by way

    def peer_runs(self) -> list[Runs]:
        return [runs for ways in self.peers.values() for runs in ways.values()]

    def everyone(self) -> list[Runs]:
        return [*self.peer_runs(), self.tarn, self.tarn_overwrite]


def prepare(output: Path, existing: Path | None = None) -> None:
    """Leaves output absent, or a copy of existing, and no dirty pages for the next run to pay for."""
    output.unlink(missing_ok=True)
    if existing:
        shutil.copyfile(existing, output)
    os.sync()


def time_tarn(tarn: Path, source: Input, runs: Runs, *flags: str) -> None:
    run = measure([tarn, "copy", source.csv, runs.output, *flags])
    runs.seconds.append(run.seconds)
    runs.peak_bytes = max(runs.peak_bytes, run.peak_bytes)


def time_peer(peer: Peer, way: str, source: Input, runs: Runs) -> None:
    command = [sys.executable, "-m", "harness.peers", peer.package, way, str(source.csv), str(runs.output)]
    runs.seconds.append(float(output_of(command)))


def run_round(tarn: Path, result: Result) -> None:
    """Runs each tool once, so that a slow spell of the machine falls on all alike."""
    prepare(result.tarn.output)
    time_tarn(tarn, result.source, result.tarn)
    for peer, ways in result.peers.items():
        for way, runs in ways.items():
            prepare(runs.output)
            time_peer(peer, way, result.source, runs)
    prepare(result.tarn_overwrite.output, existing=result.tarn.output)
    time_tarn(tarn, result.source, result.tarn_overwrite, "--mode", "overwrite")


def compare(tarn: Path, source: Input, repeats: int) -> Result:
    def runs_of(label: str) -> Runs:
        return Runs(label, source.output(label))

    peers = {peer: {way: runs_of(f"{peer.package}-{way}") for way in peer.ways} for peer in PEERS}
    result = Result(source, runs_of("tarn"), runs_of("tarn-overwrite"), peers)

    print(f"{source.name}: a warm-up, then {repeats} timed", file=sys.stderr)
    run_round(tarn, result)
    for runs in result.everyone():
        runs.seconds.clear()
    for _ in range(repeats):
        run_round(tarn, result)
    return result
