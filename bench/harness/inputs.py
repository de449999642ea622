"""The generated inputs, and their cache in the work folder."""

import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

MB = 1_000_000
PRIMER_BYTES = 20_000

TITLES = {
    "taxi": "taxi-like, 18 columns",
    "lineitem": "TPC-H lineitem",
    "text": "long quoted text",
    "floats": "17-digit floats",
    "wide": "120 small columns",
}


@dataclass(frozen=True)
class Input:
    csv: Path
    columns: dict[str, str]  # each name's type, as tarn calls it
    rows: int
    line_breaks: bool

    @property
    def name(self) -> str:
        return self.csv.stem

    def output(self, label: str) -> Path:
        return self.csv.with_suffix(f".{label}.parquet")


def manifest_of(csv: Path) -> Path:
    return csv.with_suffix(".json")


def primer_of(csv: Path) -> Path:
    """A few rows of the same kind, on which a peer finishes starting up."""
    return csv.with_suffix(".primer.csv")


def load(csv: Path) -> Input:
    manifest = json.loads(manifest_of(csv).read_text())
    columns = {column["name"]: column["type"] for column in manifest["columns"]}
    return Input(csv, columns, manifest["rows"], manifest["line_breaks"])


def make(generator: Path, work: Path, name: str, size: int, seed: int) -> Input:
    """Generates an input, unless this generator has made it here with this size and seed."""
    csv = work / f"{name}.csv"
    stamp = csv.with_suffix(".stamp")
    recipe = f"{size} {seed} {hashlib.sha256(generator.read_bytes()).hexdigest()}"
    if not (csv.exists() and stamp.exists() and stamp.read_text() == recipe):
        print(f"{name}: generating", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        for path, length in (csv, size), (primer_of(csv), PRIMER_BYTES):
            flags = {"input": name, "seed": seed, "bytes": length, "out": path, "manifest": manifest_of(path)}
            subprocess.run([generator, *(f"-{flag}={value}" for flag, value in flags.items())], check=True)
        stamp.write_text(recipe)
    return load(csv)


def divide(source: Input, folder: Path, rows: int) -> Path:
    """Writes an input that has no line breaks within its rows into a folder, as files of so many rows."""
    with source.csv.open() as lines:
        header = next(lines)
        for start in range(0, source.rows, rows):
            (folder / f"{start:010}.csv").write_text(header + "".join(islice(lines, rows)))
    return folder
