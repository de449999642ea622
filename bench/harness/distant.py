"""Times CSV to Parquet on a MinIO that answers 30 ms late, against Polars. DuckDB would have to download its S3 client."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import routes
from harness.contest import Setup, outcome, require_equal
from harness.inputs import Input
from harness.programs import Environment, free_port, helper, measure, output_of, serving

KEYS = {"AWS_ACCESS_KEY_ID": "benchmark", "AWS_SECRET_ACCESS_KEY": "benchmark"}


@contextmanager
def minio(folder: Path) -> Iterator[str]:
    address = f"127.0.0.1:{free_port()}"
    (folder / "lake").mkdir()
    env = {**os.environ, "MINIO_ROOT_USER": "benchmark", "MINIO_ROOT_PASSWORD": "benchmark", "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command: list[str | Path] = [Path(sys.executable).parent / "minio", "server", "--address", address, folder]
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with serving(process, ready=["curl", "-sf", "--noproxy", "*", f"http://{address}/minio/health/cluster"]):
        yield f"http://{address}"


@contextmanager
def lake(setup: Setup, delay: Path) -> Iterator[tuple[Environment, Environment]]:
    """Serves an empty s3://lake, and gives the environments in which that is near and far."""
    with setup.apart("minio") as own, minio(own.work) as near, helper([delay, near, "30ms"]) as far:
        env = {**os.environ, **KEYS, "AWS_ALLOW_HTTP": "true"}
        yield env | {"AWS_ENDPOINT_URL": near}, env | {"AWS_ENDPOINT_URL": far}


def compare(setup: Setup, delay: Path, source: Input) -> list[dict[str, str]]:
    rows, expected = [], routes.peer(source, "digest", source.csv)
    with lake(setup, delay) as (near, far):
        for kind in "csv", "many":
            local = Path(routes.prepared(setup, source, kind))
            output_of([setup.tarn, "copy", "--raw", local, f"s3://lake/{kind}/"], near)
            origin = f"s3://lake/{kind}/{local.name}"

            def run_round() -> dict[str, float]:
                ours, theirs = (f"s3://lake/{time.monotonic_ns()}-{label}.parquet" for label in ("tarn", "polars"))
                seconds = {"tarn": measure([setup.tarn, "copy", origin, ours], far).seconds, "Polars": float(routes.peer(source, "Polars", origin, theirs, env=far))}
                for target in ours, theirs:
                    require_equal(f"the rows of {target}", routes.peer(source, "digest", target, env=near), expected)
                return seconds

            times = setup.medians(f"{kind} on S3", run_round)
            rows.append(outcome(f"{routes.TITLES[kind]} to Parquet on S3, 30 ms away", times["tarn"], "Polars", times["Polars"]))
    return rows
