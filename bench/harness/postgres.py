"""Times CSV to PostgreSQL against psql's \\copy, and PostgreSQL to Parquet against \\copy piped into DuckDB."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.contest import Setup, outcome, quoted, require_equal
from harness.inputs import TITLES, Input
from harness.programs import free_port, installed, measure, output_of, serving

POSTGRES_TYPES = {"string": "text", "double": "float8"}
DUCKDB = "import duckdb, sys; print(duckdb.execute(sys.argv[1]).fetchall())"


@contextmanager
def server(programs: Path) -> Iterator[str]:
    """Runs a server with its default settings, and gives its URL."""
    port = free_port()
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)
        initdb: list[str | Path] = [programs / "initdb", "-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run(initdb, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)
        postgres: list[str | Path] = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        url = f"postgres://bench@127.0.0.1:{port}/postgres?sslmode=disable"
        process = subprocess.Popen(postgres, cwd=home, user=user, stderr=subprocess.DEVNULL)
        with serving(process, ready=[programs / "pg_isready", "-d", url], stop=signal.SIGQUIT):
            yield url


def timed(command: list[str | Path], env: dict[str, str]) -> float:
    os.sync()
    return measure(command, env).seconds


def compare(setup: Setup, sources: list[Input]) -> list[dict[str, str]]:
    """Loads every input, and extracts lineitem."""
    programs = installed("databases.sh")
    rows = []
    with server(programs) as url:
        env = {**os.environ, "TARN_CONN_BENCH": url, "TARN_HOME": str(setup.empty_folder("home"))}
        psql = [str(programs / "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", url, "-c"]
        for source in sources:
            rows.append(load(setup, source, psql, env))
            if source.name == "lineitem":
                rows.append(extract(setup, source, psql, env))
    return rows


def load(setup: Setup, source: Input, psql: list[str], env: dict[str, str]) -> dict[str, str]:
    columns = ", ".join(f"{name} {POSTGRES_TYPES.get(kind, kind)}" for name, kind in source.columns.items())
    commands: dict[str, list[str | Path]] = {
        "tarn": [setup.tarn, "copy", source.csv, "bench:t"],
        "psql": [*psql, f"\\copy t FROM {quoted(source.csv)} CSV HEADER"],
    }
    contents: dict[str, str] = {}

    def run_round() -> dict[str, float]:
        seconds = {}
        for label, command in commands.items():
            output_of([*psql, f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns}); CHECKPOINT"])
            seconds[label] = timed(command, env)
            if label not in contents:
                contents[label] = output_of([*psql, "SELECT count(*), sum(hashtext(t::text)) FROM t"])
        require_equal("tarn's rows in PostgreSQL", contents["tarn"], contents["psql"])
        return seconds

    times = setup.medians(f"postgres load of {source.name}", run_round)
    return outcome(f"CSV to PostgreSQL: {TITLES[source.name]}", times["tarn"], "psql's \\copy", times["psql"])


def extract(setup: Setup, source: Input, psql: list[str], env: dict[str, str]) -> dict[str, str]:
    def run_round() -> dict[str, float]:
        folder = setup.empty_folder("extracted")
        ours, theirs = folder / "tarn.parquet", folder / "duckdb.parquet"
        convert = f"COPY (FROM read_csv('/dev/stdin', header=false, auto_detect=false, columns={source.columns})) TO {quoted(theirs)}"
        pipe = shlex.join([*psql, "\\copy t TO STDOUT CSV"]) + " | " + shlex.join([sys.executable, "-c", DUCKDB, convert])
        seconds = {"tarn": timed([setup.tarn, "copy", "bench:t", ours], env), "pipe": timed(["sh", "-c", pipe], env)}
        digests = [output_of([sys.executable, "-c", DUCKDB, f"SELECT count(*), sum(hash(t)) FROM {quoted(file)} t"]) for file in (ours, theirs)]
        require_equal("tarn's rows from PostgreSQL", *digests)
        return seconds

    output_of([*psql, "VACUUM ANALYZE t"])
    times = setup.medians("postgres extract", run_round)
    return outcome("PostgreSQL to Parquet", times["tarn"], "\\copy piped into DuckDB", times["pipe"])
