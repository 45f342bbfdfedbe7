"""Runs `threadmill run` on a Spark cluster.

    spark-submit threadmill_spark.py --out DIR --work DIR [RUN OPTIONS] INPUT...

Each task runs one shard of one stage of the ordinary binary. Spark schedules
and retries the tasks; the data goes through --work and never through Spark.
Every executor must see the same --out, --work and inputs. Submitting the same
command again resumes it. The exit status is that of `threadmill run`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from typing import NamedTuple

from pyspark import SparkConf, SparkContext, SparkFiles, TaskContext

DONE, FAILED, WRONG_USAGE, PARTIAL = 0, 1, 2, 3

# More shards than cores keep the cluster busy to the end, and make a retry cheap.
SHARDS_PER_CORE = 4
# What the binary says while an earlier attempt at the same shard still runs.
LOCKED = "in use by another run"
LOCK_WAIT_SECONDS = 5
KEPT_LOG_LINES = 30
# The last of this many scan shards has nothing to scan, and only finds the inputs.
MORE_SHARDS_THAN_UNITS = 2**30


class Outcome(NamedTuple):
    status: int
    stdout: str
    log_tail: str


class Job(NamedTuple):
    binary: str
    run_args: list[str]
    # The driver's directory, so that relative paths mean the same on a shared disk.
    directory: str


def find_binary(name: str) -> str:
    """Prefers a copy that was sent with `spark-submit --files`."""
    sent = SparkFiles.get(name)
    if os.sep in name or not os.path.isfile(sent):
        return name
    if not os.access(sent, os.X_OK):
        os.chmod(sent, 0o755)
    return os.path.abspath(sent)


def run_binary(command: list[str], directory: str) -> Outcome:
    """Runs a command, passing its log on to the executor's."""
    tail: deque[str] = deque(maxlen=KEPT_LOG_LINES)
    with (
        tempfile.TemporaryFile("w+", errors="replace") as stdout,
        subprocess.Popen(
            command,
            cwd=directory if os.path.isdir(directory) else None,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process,
    ):
        for line in process.stderr or ():
            sys.stderr.write(line)
            tail.append(line)
        status = process.wait()
        stdout.seek(0)
        return Outcome(status, stdout.read(), "".join(tail))


def run_shard(job: Job, stage: str, shard: int, shards: int) -> Outcome:
    """One task. It raises an error, for Spark to retry, only if a retry may help."""
    task = TaskContext.get()
    # The user's own options come later, and so win.
    command = [find_binary(job.binary), "run", "--workers", str(task.cpus() if task else 1)]
    command += ["--stage", stage, "--shard", f"{shard}/{shards}", *job.run_args]
    outcome = run_binary(command, job.directory)
    # A process can outlive its executor. It does this task's work, so let it finish.
    while outcome.status == FAILED and LOCKED in outcome.log_tail:
        time.sleep(LOCK_WAIT_SECONDS)
        outcome = run_binary(command, job.directory)
    if outcome.status not in (DONE, PARTIAL, WRONG_USAGE):
        raise RuntimeError(f"{stage} {shard}/{shards} exited with status {outcome.status}:\n{outcome.log_tail}")
    return outcome


def run_stage(spark: SparkContext, job: Job, stage: str, shards: int, first: int) -> Outcome:
    """Runs the shards from first on, and returns the outcome that matters most."""
    print(f"threadmill: {stage}, {shards - first} task(s)", file=sys.stderr, flush=True)
    spark.setJobDescription(f"threadmill {stage}")
    tasks = spark.parallelize(range(first, shards), shards - first)
    outcomes = tasks.map(lambda shard: run_shard(job, stage, shard, shards))
    return outcomes.reduce(lambda a, b: max(a, b, key=lambda o: (o.status == WRONG_USAGE, o.status)))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> tuple[argparse.Namespace, Job]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="All other arguments go to `threadmill run`.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--out", required=True, help="the output folder: a shared path or an s3:// URL")
    parser.add_argument("--work", required=True, help="the work folder: a shared path or an s3:// URL")
    parser.add_argument("--binary", default="threadmill", help="the command on the executors (default: %(default)s)")
    parser.add_argument("--shards", type=positive, help=f"tasks in a stage (default: {SHARDS_PER_CORE} for each core)")
    options, rest = parser.parse_known_args()
    for refused in ("-", "--stage", "--shard", "--overwrite"):
        if any(arg.split("=")[0] == refused for arg in rest):
            parser.error(f"{refused} cannot be used on a cluster")
    return options, Job(options.binary, ["--out", options.out, "--work", options.work, *rest], os.getcwd())


def main() -> int:
    options, job = parse_arguments()
    with SparkContext(conf=SparkConf().setIfMissing("spark.app.name", "threadmill")) as spark:
        shards = options.shards or SHARDS_PER_CORE * spark.defaultParallelism
        # One task goes ahead, so that a mistake shows at once and an index is asked only once.
        scout = ("scan", MORE_SHARDS_THAN_UNITS, MORE_SHARDS_THAN_UNITS - 1)
        for stage, count, first in (scout, ("scan", shards, 0), ("extract", shards, 0), ("report", 1, 0)):
            outcome = run_stage(spark, job, stage, count, first)
            if outcome.status == WRONG_USAGE:
                break
    sys.stderr.write(outcome.log_tail)
    sys.stdout.write(outcome.stdout)
    return outcome.status


if __name__ == "__main__":
    sys.exit(main())
