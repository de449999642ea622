"""Times tarn side by side with other tools, checks that the values agree, and prints Markdown tables.

convert: CSV to snappy Parquet, against DuckDB, Polars and pyarrow.
headline: CSV to JSON, Parquet to CSV and JSON to Parquet, against DuckDB and Polars.
pairs, layouts: the other pairs of formats; compressed text, partitions and many files.
tiny, s3: copies, a query and a crawl of 1 KB against DuckDB's command line; a distant S3 against Polars.
group-by, crawl: a first query of CSV, and typing all its rows, against DuckDB.
orc: CSV to ORC and ORC to Parquet, against pyarrow.
dynamodb: CSV to a DynamoDB that only acknowledges, against boto3.
mysql: CSV to MySQL, against the mysql client's LOAD DATA LOCAL.
postgres: CSV to PostgreSQL and back to Parquet, against psql.
workflow: a Map state against moto, and a pipeline against its commands.
flow: crawl, convert, crawl and query, against Spark converting.
glue: the script of Glue's wizard, against tarn copy.
cost: CPU time and memory for a gigabyte, against Spark.
growth: time and memory of the main jobs at 1 KB, the size and ten times that (12 GB of disk).
database-growth: the same for loads and extractions (12 GB of disk).
tpch: the 22 queries in both dialects, against bare DuckDB."""

import argparse
import subprocess
import sys
from pathlib import Path

from harness import cost, database_growth, distant, dynamodb, glue, growth, inputs, lake, mysql, orc, postgres, report, routes, timing, tiny, tpch, workflow
from harness.contest import Setup
from harness.programs import ROOT

LAKE_SUITES = {"group-by": lake.group_by, "crawl": lake.crawl, "flow": lake.flow, "glue": glue.compare, "orc": orc.compare}
SUITES = ["convert", "headline", "pairs", "layouts", "tiny", "s3", *LAKE_SUITES, "dynamodb", "mysql", "postgres", "tpch", "workflow", "cost", "growth", "database-growth"]


def positive(text: str) -> int:
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def parse_options() -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, formatter_class=layout)
    add = parser.add_argument
    add("--suites", nargs="+", choices=SUITES, default=SUITES, help="(all)")
    add("--scale", choices=["0.01", "0.1", "1"], default="1", help="of TPC-H (1)")
    add("--size", type=positive, default=200, metavar="MB", help="of each input (200)")
    add("--inputs", nargs="+", choices=inputs.TITLES, default=list(inputs.TITLES), help="for convert, headline, crawl, orc and postgres (all)")
    add("--repeats", type=positive, default=5, metavar="N", help="timed runs after the warm-up (5)")
    add("--work", type=Path, default=ROOT / "out/bench", metavar="DIR", help="for inputs and outputs (out/bench)")
    add("--seed", type=positive, default=1, metavar="N", help="of the inputs (1)")
    add("--tarn", type=Path, metavar="PATH", help="a ready binary, instead of building one")
    return parser.parse_args()


def build(package: str, folder: Path, *flags: str) -> Path:
    binary = folder / Path(package).name
    subprocess.run(["go", "build", *flags, "-o", binary, package], cwd=ROOT, check=True)
    return binary


def convert(options: argparse.Namespace, work: Path, tarn: Path, generator: Path) -> None:
    results = []
    for name in options.inputs:
        source = inputs.make(generator, work, name, options.size * inputs.MB, options.seed)
        result = timing.compare(tarn, source, options.repeats)
        print(report.spreads(result), file=sys.stderr)
        outputs = [runs.output for runs in result.everyone()]
        subprocess.run([sys.executable, "-m", "harness.agreement", source.csv, *outputs], check=True)
        results.append(result)
    print(report.table(results))
    print()
    print(report.conditions(tarn, options.size, options.seed, options.repeats))
    print()


def contest(options: argparse.Namespace, setup: Setup, generator: Path) -> None:
    def source(kind: str) -> inputs.Input:
        return inputs.make(generator, setup.work, kind, options.size * inputs.MB, options.seed)

    rows = []
    for name in options.suites:
        if name in LAKE_SUITES:
            for kind in options.inputs if name in ("crawl", "orc") else ["taxi"]:
                rows += LAKE_SUITES[name](setup, source(kind))
        elif name == "headline":
            rows += routes.headline(setup, [source(kind) for kind in options.inputs])
        elif name in ("pairs", "layouts"):
            rows += routes.others(setup, source("taxi"), routes.PAIRS if name == "pairs" else routes.LAYOUTS)
        elif name == "tiny":
            rows += tiny.compare(setup, source("taxi"))
        elif name == "s3":
            rows += distant.compare(setup, build("./bench/delay", setup.work), source("taxi"))
        elif name == "dynamodb":
            server = build("./bench/acknowledge", setup.work)
            rows += dynamodb.load(setup, server, generator, options.size * inputs.MB, options.seed)
        elif name == "mysql":
            rows += mysql.load(setup, generator, options.size * inputs.MB, options.seed)
        elif name == "postgres":
            rows += postgres.compare(setup, [source(kind) for kind in options.inputs])
        elif name == "workflow":
            rows += workflow.compare(setup, generator, options.size * inputs.MB, options.seed)
        elif name == "tpch":
            rows += tpch.compare(setup, build("./bench/tpch", setup.work), options.scale)
    print(report.markdown(rows))
    print()
    print(report.contest_conditions(setup, options.size))


def main() -> None:
    options = parse_options()
    work: Path = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    tarn: Path = options.tarn.resolve() if options.tarn else build("./cmd/tarn", work)
    # With no commit stamped in, the generator's bytes can key the cache of inputs.
    generator = build("./bench/generate", work, "-buildvcs=false")

    if "convert" in options.suites:
        convert(options, work, tarn, generator)
    setup = Setup(work, tarn, build("./bench/duckdb", work), options.repeats)
    if "cost" in options.suites:
        source = inputs.make(generator, work, "taxi", options.size * inputs.MB, options.seed)
        print(report.markdown(cost.compare(setup, source)), end="\n\n")
    if "growth" in options.suites:
        print(report.markdown(growth.compare(setup, build("./bench/delay", work), generator, options.size, options.seed)), end="\n\n")
    if "database-growth" in options.suites:
        rows = database_growth.compare(setup, build("./bench/acknowledge", work), generator, options.size, options.seed)
        print(report.markdown(rows), end="\n\n")
    if set(options.suites) - {"convert", "cost", "growth", "database-growth"}:
        contest(options, setup, generator)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        command = " ".join(map(str, error.cmd))
        sys.exit(f"bench/run: exit status {error.returncode} from: {command}")
    except OSError as error:
        sys.exit(f"bench/run: {error}")
