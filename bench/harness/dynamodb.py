"""Times loading DynamoDB, on a server that only acknowledges."""

import os
import sys
import urllib.request
from pathlib import Path

from harness import inputs
from harness.contest import Setup, outcome, require_equal
from harness.programs import helper, measure, output_of

# boto3 would take minutes for an input of the usual size.
SIZE_DIVISOR = 20


def load(setup: Setup, server: Path, generator: Path, size: int, seed: int) -> list[dict[str, str]]:
    folder = setup.work / "dynamodb"
    folder.mkdir(exist_ok=True)
    source = inputs.make(generator, folder, "lineitem", size // SIZE_DIVISOR, seed)

    with helper([server]) as url:
        env = {**os.environ, "AWS_ENDPOINT_URL_DYNAMODB": url, "AWS_DEFAULT_REGION": os.environ["AWS_REGION"]}

        def require_all_items(of: str) -> None:
            with urllib.request.urlopen(url) as reply:
                require_equal(f"the items of {of}", int(reply.read()), source.rows)

        def run_round() -> dict[str, float]:
            tarn = measure([setup.tarn, "copy", source.csv, "dynamodb:lineitem"], env).seconds
            require_all_items("tarn")
            boto3 = float(output_of([sys.executable, "-m", "harness.peers.with_boto3", source.csv, "lineitem"], env))
            require_all_items("boto3")
            return {"tarn": tarn, "boto3": boto3}

        times = setup.medians("dynamodb", run_round)
    job = f"Load {source.rows:,} items into DynamoDB"
    return [outcome(job, times["tarn"], "boto3's batch_writer, start-up aside", times["boto3"])]
