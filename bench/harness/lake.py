"""Times crawling and querying CSV. tarn starts each run with no catalog and no cache."""

import os
import time
from pathlib import Path

from harness import inputs
from harness.contest import Setup, outcome, quoted, require_equal
from harness.inputs import Input
from harness.programs import installed, output_of


def by_vendor(table: str) -> str:
    return (
        "SELECT vendor_id, count(*) AS trips, sum(passenger_count) AS passengers, max(total_amount) AS dearest"
        f" FROM {table} GROUP BY vendor_id ORDER BY trips DESC"
    )


def as_table(setup: Setup, source: Input) -> Path:
    """Returns a folder that holds the input alone."""
    folder = setup.empty_folder("trips")
    os.link(source.csv, folder / source.csv.name)
    return folder


def group_by(setup: Setup, source: Input) -> list[dict[str, str]]:
    query, primer = (by_vendor(quoted(path)) for path in (source.csv, inputs.primer_of(source.csv)))

    def run_round() -> dict[str, float]:
        tarn, found = setup.run_tarn(setup.empty_folder("home"), ["sql", query])
        duckdb, expected = setup.run_duckdb(primer, query)
        require_equal("the groups", found, expected)
        return {"tarn": tarn, "duckdb": duckdb}

    times = setup.medians("group-by", run_round)
    return [outcome("A first GROUP BY on CSV", times["tarn"], "DuckDB, start-up aside", times["duckdb"])]


def crawl(setup: Setup, source: Input) -> list[dict[str, str]]:
    folder = as_table(setup, source)
    sniff, primer = (
        f"SELECT unnest(Columns, recursive := true) FROM sniff_csv({quoted(path)}, sample_size = -1)"
        for path in (source.csv, inputs.primer_of(source.csv))
    )

    def run_round() -> dict[str, float]:
        home = setup.empty_folder("home")
        tarn, _ = setup.run_tarn(home, ["crawl", folder, "--database", "demo"])
        duckdb, columns = setup.run_duckdb(primer, sniff)
        _, described = setup.run_tarn(home, ["sql", "--dialect", "hive", "DESCRIBE demo.trips"])
        require_equal("the crawled columns", {c["col_name"]: c["data_type"] for c in described}, source.columns)
        require_equal("the sniffed columns", [c["name"] for c in columns], list(source.columns))
        return {"tarn": tarn, "duckdb": duckdb}

    times = setup.medians("crawl", run_round)
    return [outcome(f"Crawl every row: {inputs.TITLES[source.csv.stem]}", times["tarn"], "DuckDB's sniff of every row", times["duckdb"])]


def spark_environment() -> tuple[Path, dict[str, str]]:
    ready = os.environ.get("TARN_ORACLES_BIN")
    tools = Path(ready or installed("spark.sh"))
    env = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"}
    return tools / "python", {**env, "JAVA_HOME": str((tools / "java").resolve().parents[1])}


def flow(setup: Setup, source: Input) -> list[dict[str, str]]:
    folder = as_table(setup, source)
    python, env = spark_environment()
    _, expected = setup.run_duckdb(by_vendor(quoted(source.csv)))

    def run_round() -> dict[str, float]:
        converted = setup.empty_folder("converted")
        tarn, found = setup.run_tarn(
            setup.empty_folder("home"),
            ["crawl", folder, "--database", "demo"],
            ["copy", "catalog:demo.trips", converted / "trips"],
            ["crawl", converted / "trips", "--database", "demo", "--table-prefix", "pq_"],
            ["sql", by_vendor("demo.pq_trips")],
        )
        require_equal("tarn's groups", found, expected)
        os.sync()
        start = time.perf_counter()
        job = float(output_of([python, "-m", "harness.peers.with_spark", source.csv, converted / "spark"], env))
        spark = time.perf_counter() - start
        _, found = setup.run_duckdb(by_vendor(quoted(converted / "spark/*.parquet")))
        require_equal("the groups in Spark's files", found, expected)
        return {"tarn": tarn, "spark": spark, "spark, start-up aside": job}

    times, job = setup.medians("flow", run_round), "Crawl, convert, crawl, query"
    return [
        outcome(job, times["tarn"], "Spark, converting only", times["spark"]),
        outcome(job, times["tarn"], "the same, start-up aside", times["spark, start-up aside"]),
    ]
