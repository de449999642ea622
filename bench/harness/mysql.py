"""Times loading a CSV into MySQL against the mysql client's LOAD DATA LOCAL of the same file."""

import getpass
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import inputs
from harness.contest import Setup, outcome, quoted, require_equal
from harness.programs import free_port, installed, measure, output_of, serving


@contextmanager
def server(programs: Path, folder: Path) -> Iterator[tuple[str, list[str | Path]]]:
    """Runs a server with its default settings and local_infile, and gives its URL and the client's command."""
    port = free_port()
    mysqld: list[str | Path] = [programs / "mysqld", "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}"]
    client: list[str | Path] = [programs / "mysql", "--no-defaults", "-h127.0.0.1", f"-P{port}", "-uroot", "--local-infile", "-N"]
    output_of([*mysqld, "--initialize-insecure"])
    with tempfile.TemporaryDirectory() as short:  # the path of a socket is limited
        flags = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={short}/socket", "--mysqlx=OFF", "--local-infile"]
        process = subprocess.Popen([*mysqld, *flags, f"--log-error={folder}/log"])
        with serving(process, ready=[*client, "-e", "CREATE DATABASE bench"]):
            yield f"mysql://root@127.0.0.1:{port}/bench", [*client, "bench"]


def load(setup: Setup, generator: Path, size: int, seed: int) -> list[dict[str, str]]:
    source = inputs.make(generator, setup.work, "lineitem", size, seed)
    columns = ", ".join(f"{name} {'text' if kind == 'string' else kind}" for name, kind in source.columns.items())
    load_data = (
        f"LOAD DATA LOCAL INFILE {quoted(source.csv)} INTO TABLE t CHARACTER SET utf8mb4 "
        "FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' ESCAPED BY '' IGNORE 1 LINES"
    )
    programs = installed("databases.sh")
    with server(programs, setup.empty_folder("mysql")) as (url, client):
        env = {**os.environ, "TARN_CONN_BENCH": url, "TARN_HOME": str(setup.empty_folder("home"))}
        commands: dict[str, list[str | Path]] = {
            "tarn": [setup.tarn, "copy", source.csv, "bench:t"],
            "mysql": [*client, "-e", load_data],
        }

        contents: dict[str, list[str]] = {}

        def run_round() -> dict[str, float]:
            seconds = {}
            for label, command in commands.items():
                output_of([*client, "-e", f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns}); RESET BINARY LOGS AND GTIDS"])
                os.sync()
                seconds[label] = measure(command, env).seconds
                digest = f"SELECT COUNT(*), SUM(CRC32(JSON_ARRAY({', '.join(source.columns)}))) FROM t"
                if label not in contents:
                    contents[label] = output_of([*client, "-e", digest]).split()
            require_equal("rows in MySQL", int(contents["tarn"][0]), source.rows)
            require_equal("tarn's rows in MySQL", contents["tarn"], contents["mysql"])
            return seconds

        times = setup.medians("mysql", run_round)
    return [outcome("CSV of TPC-H lineitem to MySQL", times["tarn"], "mysql's LOAD DATA LOCAL", times["mysql"])]
