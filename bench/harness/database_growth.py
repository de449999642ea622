"""Runs loads and extractions on the usual size and on ten times that, to show how their time and memory grow."""

import json
import os
from pathlib import Path

from harness import growth, inputs, mysql, postgres
from harness.contest import Setup, require_equal
from harness.inputs import MB, Input
from harness.programs import Environment, Finished, helper, installed, measure


def run_jobs(setup: Setup, source: Input, dynamodb: Path) -> dict[str, Finished]:
    """Runs each job once, on a new server."""

    def copy(origin: str | Path, destination: str | Path, variables: Environment) -> Finished:
        os.sync()
        env = {**os.environ, **variables, "TARN_HOME": str(setup.work / "home")}
        run = measure([setup.tarn, "copy", origin, destination, "--output", "jsonl"], env)
        require_equal(f"the rows written to {destination}", json.loads(run.output)["rows_written"], source.rows)
        return run

    def there_and_back(product: str, url: str) -> dict[str, Finished]:
        connection = {"TARN_CONN_BENCH": url}
        return {
            f"CSV to {product}": copy(source.csv, "bench:t", connection),
            f"{product} to Parquet": copy("bench:t", setup.empty_folder("extracted"), connection),
        }

    programs = installed("databases.sh")
    with postgres.server(programs) as url:
        runs = there_and_back("PostgreSQL", url)
    with setup.apart("mysql") as own, mysql.server(programs, own.work) as (url, _):
        runs |= there_and_back("MySQL", url)
    with helper([dynamodb]) as url:
        runs["CSV to a DynamoDB that only acknowledges"] = copy(source.csv, "dynamodb:lineitem", {"AWS_ENDPOINT_URL_DYNAMODB": url})
    return runs


def compare(setup: Setup, dynamodb: Path, generator: Path, size: int, seed: int) -> list[dict[str, str]]:
    def run_on(length: int) -> dict[str, Finished]:
        with setup.apart("database-growth") as own:
            return run_jobs(own, inputs.make(generator, own.work, "lineitem", length, seed), dynamodb)

    usual, large = run_on(size * MB), run_on(growth.FACTOR * size * MB)
    return [growth.row(job, size, usual[job], large[job]) for job in usual]
