"""Runs tarn alone on 1 KB, on the usual size and on ten times that, to show how its time and memory grow."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from harness import cost, distant, glue, inputs, lake, routes, workflow
from harness.contest import Setup, quoted, require_equal
from harness.inputs import MB, Input
from harness.programs import Command, Environment, Finished, measure

FACTOR = 10
LEAST_MEASURABLE = 0.05  # seconds
ROWS_IN_A_SMALL_FILE = 1000

Results = Iterator[tuple[str, Finished]]


@dataclass(frozen=True)
class Jobs:
    """Each job runs once. What it wrote is checked and then removed, to spare the disk."""

    setup: Setup
    source: Input
    delay: Path

    def run(self, arguments: Command, env: Environment | None = None) -> Finished:
        os.sync()
        return measure([self.setup.tarn, *arguments, "--output", "jsonl"], {**(env or os.environ), "TARN_HOME": str(self.setup.work / "home")})

    def count(self, query: str) -> int:
        return int(self.setup.run_duckdb(f"SELECT count(*) AS n FROM ({query})")[1][0]["n"])

    def check(self, title: str, folder: Path, rows: int) -> None:
        require_equal(f"the rows of {title}", self.count(f"FROM {quoted(folder / '**/*.parquet')}"), rows)
        shutil.rmtree(folder)

    def to_parquet(self, title: str, origin: Path, *flags: str) -> Results:
        target = self.setup.empty_folder("target")
        yield title, self.run(["copy", origin, target, *flags])
        self.check(title, target, self.source.rows)

    def conversions(self) -> Results:
        for kind in "json", "avro", "orc", "csv.gz", "csv.zst", "parquet":
            path, title = self.setup.empty_folder("origin") / f"rows.{kind}", routes.TITLES[kind]
            yield f"CSV to {title}", self.run(["copy", self.source.csv, path])
            if kind != "parquet":
                yield from self.to_parquet(f"{title} to Parquet", path)
        yield "Parquet to CSV", self.run(["copy", path, path.with_suffix(".csv")])
        require_equal("the rows of Parquet to CSV", self.count(f"FROM {quoted(path.with_suffix('.csv'))}"), self.source.rows)

    def layouts(self) -> Results:
        many = inputs.divide(self.source, self.setup.empty_folder("origin"), ROWS_IN_A_SMALL_FILE)
        yield from self.to_parquet(f"Files of {ROWS_IN_A_SMALL_FILE:,} rows to Parquet", many)
        self.setup.empty_folder("origin")
        yield from self.to_parquet("CSV to partitioned Parquet", self.source.csv, "--partition-by=pickup_location_id")

    def s3(self) -> Results:
        title, target = "CSV to Parquet on S3, 30 ms away", self.setup.empty_folder("target")
        with distant.lake(self.setup, self.delay) as (near, far):
            self.run(["copy", "--raw", self.source.csv, "s3://lake/rows.csv"], near)
            yield title, self.run(["copy", "s3://lake/rows.csv", "s3://lake/converted"], far)
            self.run(["copy", "--raw", "s3://lake/converted", target], near)
        self.check(title, target, self.source.rows)

    def queries(self) -> Results:
        for title, query in cost.QUERIES.items():
            target = self.setup.empty_folder("target")
            self.setup.empty_folder("home")
            yield f"SQL: {title}", self.run(cost.sql_arguments(query, self.source.csv, target))
            self.check(title, target, self.count(query.format(trips=quoted(self.source.csv))))

    def workflows(self) -> Results:
        self.setup.empty_folder("home")
        crawl = self.run(["crawl", lake.as_table(self.setup, self.source), "--database", "lake"])
        require_equal("the crawled rows", json.loads(crawl.output)["rows"], self.source.rows)
        yield "Crawl", crawl
        target = self.setup.empty_folder("target")
        yield "The script of Glue's wizard", self.run(["run", glue.write_script(self.setup, self.source, target)])
        self.check("the script", target, self.source.rows)
        self.setup.empty_folder("home")
        target = self.setup.empty_folder("target")
        yield "A pipeline of three steps", self.run(["run", workflow.write_pipeline(self.source.csv, target)])
        self.check("the pipeline", target / "trips", self.source.rows)

    def plain_write(self) -> Results:
        """Shows how the machine itself takes a file as large as the JSON, which is the largest."""
        blocks = 1 + 4 * self.source.csv.stat().st_size // MB
        os.sync()
        yield "No tarn: dd of four times the size", measure(["dd", "if=/dev/zero", f"of={self.setup.empty_folder('origin') / 'zeros'}", f"bs={MB}", f"count={blocks}"])

    def run_all(self) -> Results:
        for group in self.plain_write, self.conversions, self.layouts, self.s3, self.queries, self.workflows:
            yield from group()


def row(job: str, size: int, usual: Finished, large: Finished) -> dict[str, str]:
    """Shows how a job on size MB compares with one that is ten times as large."""
    return {
        "Job": job,
        f"{size:,} MB": f"{usual.seconds:.2f} s",
        f"{FACTOR * size:,} MB": f"{large.seconds:.2f} s",
        "Time grows": f"**{large.seconds / usual.seconds:.1f}x**",
        "User CPU grows": f"{large.user_seconds / usual.user_seconds:.1f}x" if usual.user_seconds >= LEAST_MEASURABLE else "",
        f"Peak on {size:,} MB": f"{usual.peak_bytes / MB:.0f} MB",
        f"Peak on {FACTOR * size:,} MB": f"{large.peak_bytes / MB:.0f} MB",
        "Peak grows": f"**{large.peak_bytes / usual.peak_bytes:.2f}x**",
    }


def compare(setup: Setup, delay: Path, generator: Path, size: int, seed: int) -> list[dict[str, str]]:
    """Runs each job at every size before the next job, so that a slow spell of the machine falls on all alike."""
    rows = []
    with ExitStack() as folders:
        sizes = []
        for length in 1000, size * MB, FACTOR * size * MB:
            own = folders.enter_context(setup.apart(f"growth-{length}"))
            sizes.append(Jobs(own, inputs.make(generator, own.work, "taxi", length, seed), delay).run_all())
        for (job, tiny), (_, usual), (_, large) in zip(*sizes, strict=True):
            print(f"growth: {job}", file=sys.stderr)
            rows.append({"Job": job, "1 KB": f"{tiny.seconds:.2f} s", **row(job, size, usual, large)})
    return rows
