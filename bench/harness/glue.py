"""The script of Glue's wizard, CSV to Parquet, against tarn copy on the same files."""

from pathlib import Path

from harness import lake
from harness.contest import Setup, outcome, quoted, require_equal
from harness.inputs import Input

SCRIPT = """
import sys
from awsglue.context import GlueContext
from awsglue.job import Job
from awsglue.transforms import *
from awsglue.utils import getResolvedOptions
from pyspark.context import SparkContext

args = getResolvedOptions(sys.argv, ["JOB_NAME"])
glue = GlueContext(SparkContext())
job = Job(glue)
job.init(args["JOB_NAME"], args)
rows = glue.create_dynamic_frame.from_catalog(database="lake", table_name="trips", transformation_ctx="source")
rows = ApplyMapping.apply(frame=rows, mappings={mappings!r})
rows = DropNullFields.apply(frame=ResolveChoice.apply(frame=rows, choice="make_struct"))
glue.write_dynamic_frame.from_options(frame=rows, connection_type="s3", connection_options={options!r}, format="parquet")
job.commit()
"""


def write_script(setup: Setup, source: Input, target: Path) -> Path:
    """The script reads the table lake.trips."""
    script, mappings = setup.work / "wizard.py", [column * 2 for column in source.columns.items()]
    script.write_text(SCRIPT.format(mappings=mappings, options={"path": str(target)}))
    return script


def compare(setup: Setup, source: Input) -> list[dict[str, str]]:
    home, trips = setup.empty_folder("home"), lake.as_table(setup, source)
    setup.run_tarn(home, ["crawl", trips, "--database", "lake"])

    def digest(output: Path) -> object:
        return setup.run_duckdb(f"SELECT count(*) AS n, sum(hash(t))::VARCHAR AS hash FROM {quoted(output / '*.parquet')} t")[1]

    def run_round() -> dict[str, float]:
        ours, copied = setup.empty_folder("glue-script"), setup.empty_folder("glue-copy")
        script = write_script(setup, source, ours)
        times = {"script": setup.run_tarn(home, ["run", script])[0], "copy": setup.run_tarn(home, ["copy", trips, copied])[0]}
        require_equal("the script's rows", digest(ours), digest(copied))
        return times

    times = setup.medians("glue", run_round)
    return [outcome("The wizard's CSV-to-Parquet script", times["script"], "tarn copy", times["copy"])]
