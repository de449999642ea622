"""Times jobs on 1 KB against DuckDB's command line. Both are whole processes here, and both work out the schema."""

import json
import os

from harness import routes
from harness.contest import Rows, Setup, outcome, quoted, require_equal
from harness.inputs import Input
from harness.programs import Command, installed, measure
from harness.routes import Route

RUNS = 20


def compare(setup: Setup, source: Input) -> list[dict[str, str]]:
    duckdb = installed("install.sh", "duckdb", "duckdb-cli=1.5.1") / "duckdb"
    origin, target = setup.empty_folder("origin"), setup.work / "target"
    env = {**os.environ, "TARN_HOME": str(target / "home")}
    csv = origin / "tiny.csv"
    with source.csv.open() as lines:
        csv.write_text("".join(lines.readlines(1000)))
    printed: dict[str, str] = {}

    def race(job: str, ours: Command, theirs: str) -> dict[str, str]:
        commands: dict[str, Command] = {"tarn": [setup.tarn, *ours], "duckdb": [duckdb, "-init", os.devnull, "-jsonlines", "-c", theirs]}

        def run_round() -> dict[str, float]:
            seconds = dict.fromkeys(commands, 0.0)
            for _ in range(RUNS):
                setup.empty_folder("target")
                for label, command in commands.items():
                    run = measure(command, env)
                    seconds[label], printed[label] = seconds[label] + run.seconds, run.output
            return seconds

        times = setup.medians(f"tiny, {job}", run_round)
        return outcome(f"1 KB, {RUNS} times: {job}", times["tarn"], "DuckDB's command line", times["duckdb"])

    def convert(route: Route) -> dict[str, str]:
        start, ours, theirs = csv.with_suffix(f".{route.origin}"), target / f"tarn.{route.target}", target / f"duckdb.{route.target}"
        if start != csv:
            routes.peer(source, "DuckDB", csv, start)
        result = race(routes.title(route), ["copy", start, ours], f"COPY (FROM {quoted(start)}) TO {quoted(theirs)}")
        require_equal("the rows", *(routes.peer(source, "digest", path) for path in (ours, theirs)))
        return result

    def rows_of(label: str) -> Rows:
        return [json.loads(line) for line in printed[label].splitlines()]

    rows = [convert(route) for route in (Route("csv", "parquet"), *routes.HEADLINE)]
    query = f"SELECT vendor_id, count(*) AS trips FROM {quoted(csv)} GROUP BY 1 ORDER BY 1"
    rows.append(race("GROUP BY", ["sql", query, "--output", "jsonl"], query))
    require_equal("the groups", rows_of("tarn"), rows_of("duckdb"))
    rows.append(race("crawl", ["crawl", csv, "--database", "demo", "--output", "jsonl"], f"SELECT column_name FROM (DESCRIBE FROM {quoted(csv)})"))
    require_equal("the columns", [c["name"] for c in rows_of("tarn")[0]["columns"]], [c["column_name"] for c in rows_of("duckdb")])
    return rows
