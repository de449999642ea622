"""Times a Map of many items against moto's interpreter, and a pipeline against its own commands."""

import json
from pathlib import Path
from typing import Any

from harness import inputs
from harness.contest import Setup, outcome, quoted, require_equal
from harness.programs import installed, output_of

MOTO_PINS = ("antlr-python-runtime=4.13.2", "jsonpath-ng=1.8.0", "moto=5.1.22", "python=3.12")
ITEMS = 10_000
FEW_ITEMS = 100  # on which the outputs are compared, since moto may not finish them all
MOTO_PATIENCE = 30  # seconds
SUMMARY = "SELECT vendor_id, count(*) AS trips FROM input GROUP BY 1"
PROCESSOR = {
    "StartAt": "Add",
    "States": {"Add": {"Type": "Pass", "Parameters": {"n.$": "States.MathAdd($.n, 1)"}, "End": True}},
}
MACHINE = {
    "StartAt": "Each",
    "States": {"Each": {"Type": "Map", "MaxConcurrency": 10, "ItemProcessor": PROCESSOR, "End": True}},
}


def map_items(setup: Setup) -> dict[str, str]:
    python = installed("install.sh", "moto", *MOTO_PINS) / "python"
    folder = setup.empty_folder("map")
    machine, items = folder / "machine.json", folder / "items.json"
    machine.write_text(json.dumps(MACHINE))

    def prepare(count: int) -> list[dict[str, int]]:
        items.write_text(json.dumps([{"n": n} for n in range(count)]))
        return [{"n": n + 1} for n in range(count)]

    def run_moto() -> dict[str, Any]:
        return dict(json.loads(output_of([python, "-m", "harness.peers.with_moto", machine, items, str(MOTO_PATIENCE)])))

    def run_round() -> dict[str, float]:
        seconds, [ours] = setup.run_tarn(setup.empty_folder("home"), ["run", machine, "--input", f"@{items}"])
        require_equal("tarn's output of the Map", ours["output"], expected)
        return {"tarn": seconds}

    expected = prepare(FEW_ITEMS)
    require_equal("moto's output of the Map", run_moto()["output"], expected)
    expected = prepare(ITEMS)
    times, moto = setup.medians("map", run_round), run_moto()
    peer = "moto's interpreter, " + ("one run" if moto["output"] == expected else "stopped unfinished")
    return outcome(f"A Map of {ITEMS:,} items", times["tarn"], peer, moto["seconds"])


def write_pipeline(csv: Path, folder: Path) -> Path:
    trips, summary, path = str(folder / "trips"), str(folder / "summary.parquet"), folder / "pipeline.json"
    steps = [
        {"id": "convert", "copy": {"from": str(csv), "to": trips}},
        {"id": "register", "crawl": {"location": trips, "database": "lake"}},
        {"id": "summarize", "copy": {"from": "catalog:lake.trips", "to": summary, "sql": SUMMARY}},
    ]
    path.write_text(json.dumps({"steps": steps}))
    return path


def pipeline(setup: Setup, csv: Path) -> dict[str, str]:
    def run_once(as_pipeline: bool) -> tuple[float, object]:
        folder = setup.empty_folder("pipeline")
        trips, summary = folder / "trips", folder / "summary.parquet"
        commands: list[list[str | Path]] = [
            ["copy", csv, trips],
            ["crawl", trips, "--database", "lake"],
            ["copy", "catalog:lake.trips", summary, "--sql", SUMMARY],
        ]
        if as_pipeline:
            commands = [["run", write_pipeline(csv, folder)]]
        seconds, _ = setup.run_tarn(folder / "home", *commands)
        return seconds, setup.run_duckdb(f"FROM {quoted(summary)} ORDER BY ALL")[1]

    def run_round() -> dict[str, float]:
        (together, found), (apart, expected) = run_once(True), run_once(False)
        require_equal("the pipeline's summary", found, expected)
        return {"pipeline": together, "commands": apart}

    times = setup.medians("pipeline", run_round)
    return outcome("A pipeline of three steps", times["pipeline"], "its three commands", times["commands"])


def compare(setup: Setup, generator: Path, size: int, seed: int) -> list[dict[str, str]]:
    return [map_items(setup), pipeline(setup, inputs.make(generator, setup.work, "taxi", size, seed).csv)]
