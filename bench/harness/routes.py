"""Times conversions other than one CSV file to one Parquet file, against the faster of DuckDB and Polars."""

import math
import statistics
import sys
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from harness import inputs
from harness.contest import Setup, outcome, require_equal
from harness.inputs import Input
from harness.programs import output_of

FORMATS = {"csv": "CSV", "json": "JSON", "parquet": "Parquet", "avro": "Avro", "orc": "ORC"}
TITLES = FORMATS | {"csv.gz": "gzipped CSV", "csv.zst": "zstd CSV", "many": "2,000 CSV files", "partitions": "partitioned Parquet"}
SMALL_FILES = 2000


@dataclass(frozen=True)
class Route:
    origin: str
    target: str

    def peers(self) -> list[str]:
        """DuckDB reads Avro only with an extension that it would download, and ORC not at all. For ORC, Polars calls pyarrow."""
        return ["Polars"] if {self.origin, self.target} & {"avro", "orc"} else ["DuckDB", "Polars"]


HEADLINE = [Route("csv", "json"), Route("parquet", "csv"), Route("json", "parquet")]
PAIRS = [route for route in (Route(*pair) for pair in permutations(FORMATS, 2)) if route not in [*HEADLINE, Route("csv", "parquet")]]
LAYOUTS = [Route("csv.gz", "parquet"), Route("csv.zst", "parquet"), Route("parquet", "csv.gz"), Route("csv", "partitions"), Route("many", "parquet")]


def peer(source: Input, way: str, *locations: str | Path, env: dict[str, str] | None = None) -> str:
    return output_of([sys.executable, "-m", "harness.peers.any_format", way, source.csv, *locations], env)


def prepared(setup: Setup, source: Input, kind: str) -> str:
    """Gives the input in another form, which a peer writes."""
    if kind == "csv":
        return str(source.csv)
    folder = setup.empty_folder("origin")
    if kind != "many":
        peer(source, Route(kind, kind).peers()[0], source.csv, folder / f"rows.{kind}")
        return str(folder / f"rows.{kind}")
    return str(inputs.divide(source, folder, math.ceil(source.rows / SMALL_FILES)) / "*.csv")


def race(setup: Setup, source: Input, route: Route) -> tuple[float, str, float]:
    """Returns tarn's seconds, and the fastest peer with its own."""
    origin, expected = prepared(setup, source, route.origin), peer(source, "digest", source.csv)
    keys = ["pickup_location_id"] if route.target == "partitions" else []
    checked: set[str] = set()

    def run_round() -> dict[str, float]:
        seconds = {}
        for label in ["tarn", *route.peers()]:
            target = setup.empty_folder("target") / ("rows" if keys else f"rows.{route.target}")
            if label == "tarn":
                seconds[label], _ = setup.run_tarn(setup.work / "home", ["copy", origin, target, *(f"--partition-by={key}" for key in keys)])
            else:
                seconds[label] = float(peer(source, label, origin, target, *keys))
            if label not in checked:
                require_equal(f"{label}'s rows", peer(source, "digest", target), expected)
                checked.add(label)
        return seconds

    times = setup.medians(f"{source.name}, {route.origin} to {route.target}", run_round)
    fastest = min(route.peers(), key=times.__getitem__)
    return times["tarn"], fastest, times[fastest]


def title(route: Route) -> str:
    return f"{TITLES[route.origin]} to {TITLES[route.target]}"


def headline(setup: Setup, sources: list[Input]) -> list[dict[str, str]]:
    rows = []
    for route in HEADLINE:
        races = [race(setup, source, route) for source in sources]
        rows += [outcome(f"{title(route)}: {inputs.TITLES[source.name]}", *result) for source, result in zip(sources, races)]
        tarn, peers = (statistics.geometric_mean(times) for times in ([r[0] for r in races], [r[2] for r in races]))
        rows.append(outcome(f"{title(route)}: geometric mean", tarn, "the faster on each", peers))
    return rows


def others(setup: Setup, source: Input, routes: list[Route]) -> list[dict[str, str]]:
    return [outcome(title(route), *race(setup, source, route)) for route in routes]
