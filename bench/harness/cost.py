"""What a gigabyte of CSV costs in CPU time and memory, in tarn and in a local Spark.

Each runs a job first on a few rows and then on all, so that what it costs to start is told apart.
"""

import json
import os
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import inputs
from harness.contest import Setup, quoted, require_equal
from harness.inputs import MB, Input
from harness.lake import spark_environment
from harness.programs import Command, measure, output_of

GB = 1000 * MB

# Each gives a column total_amount, which is how the results are compared.
QUERIES = {
    "GROUP BY": (
        "SELECT pickup_location_id, dropoff_location_id, count(*) AS trips, max(total_amount) AS total_amount"
        " FROM {trips} GROUP BY 1, 2"
    ),
    "Join to itself": (
        "SELECT a.pickup_datetime, a.fare_amount, b.total_amount FROM {trips} a"
        " JOIN {trips} b ON a.pickup_datetime = b.pickup_datetime AND a.dropoff_datetime = b.dropoff_datetime"
    ),
    "Sort all columns": "SELECT * FROM {trips} ORDER BY total_amount, pickup_datetime",
}
JOBS = {"Convert to Parquet": "SELECT * FROM {trips}", **QUERIES}


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_bytes: float


def sql_arguments(query: str, csv: Path, output: Path) -> Command:
    return ["sql", "--dialect", "hive", f"INSERT OVERWRITE DIRECTORY {quoted(output)} STORED AS PARQUET {query.format(trips=quoted(csv))}"]


def tarn_usage(setup: Setup, query: str, csv: Path, output: Path) -> Usage:
    arguments: Command = sql_arguments(query, csv, output) if query in QUERIES.values() else ["copy", csv, output, "--mode", "overwrite"]
    run = measure([setup.tarn, *arguments], {**os.environ, "TARN_HOME": str(setup.empty_folder("home"))})
    return Usage(run.cpu_seconds, run.peak_bytes)


def cells(who: str, idle: Usage, busy: Usage, gigabytes: float) -> dict[str, str]:
    return {
        f"{who}: CPU s / GB": f"{(busy.cpu_seconds - idle.cpu_seconds) / gigabytes:.1f}",
        f"{who}: CPU s to start": f"{idle.cpu_seconds:.2f}",
        f"{who}: peak MB": f"{busy.peak_bytes / MB:.0f}",
        f"{who}: added MB / GB": f"{(busy.peak_bytes - idle.peak_bytes) / MB / gigabytes:.0f}",
    }


def compare(setup: Setup, source: Input) -> list[dict[str, str]]:
    python, env = spark_environment()
    gigabytes = source.csv.stat().st_size / GB
    rows = []
    for job, query in JOBS.items():
        print(f"cost: {job}", file=sys.stderr)
        out = setup.empty_folder("cost")
        idle = tarn_usage(setup, query, inputs.primer_of(source.csv), out / "tarn")
        runs = [tarn_usage(setup, query, source.csv, out / "tarn") for _ in range(min(setup.repeats, 3))]
        busy = Usage(statistics.median(run.cpu_seconds for run in runs), max(run.peak_bytes for run in runs))
        spark = json.loads(output_of([python, "-m", "harness.peers.cost_in_spark", source.csv, query, out / "spark"], env))
        found, expected = (
            setup.run_duckdb(f"SELECT count(*) n, sum(total_amount::decimal(18,2))::varchar total FROM {quoted(out / who / '*.parquet')}")[1]
            for who in ("tarn", "spark")
        )
        require_equal(f"{job}: tarn's rows and total", found, expected)
        idle_spark, busy_spark = (Usage(*usage) for usage in spark)
        rows.append({"Job": job, **cells("tarn", idle, busy, gigabytes), **cells("Spark", idle_spark, busy_spark, gigabytes)})
    return rows
