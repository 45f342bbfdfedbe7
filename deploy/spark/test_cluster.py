"""Shows that the Spark job writes a single machine's tables, though an executor dies.

    python test_cluster.py BINARY

It runs two executors on loopback. The job is given a stand-in for the binary,
which is this file again: in one task it kills its own executor while the real
binary is at work, and in all others it only starts the binary.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOB = Path(__file__).with_name("threadmill_spark.py")
TABLES = ["posts", "threads", "boards", "flips", "pages", "links", "sites", "metrics", "errors"]
PARTIAL = 3
LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.master.rest.enabled": "false",
    # The JVMs live for seconds, so optimizing compilation never pays.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def own_executor() -> int:
    """Returns the id of the executor that this process descends from."""
    pid = os.getpid()
    while pid > 1:
        parent, command = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], text=True).split(
            None, 1
        )
        if "CoarseGrainedExecutorBackend" in command:
            return pid
        pid = int(parent)
    raise RuntimeError("not started by a Spark executor")


def stand_in(folder: Path, command: list[str]) -> None:
    task = [command[command.index(flag) + 1] for flag in ("--stage", "--shard")]
    with (folder / "tasks").open("a") as log:
        print(*task, file=log)
    if task != ["extract", "0/3"] or not claim(folder / "killed"):
        os.execv(command[0], command)
    executor = own_executor()
    with subprocess.Popen(command) as binary:
        while binary.poll() is None and not any(folder.glob("work/*/.threadmill-lock-extract-0-*")):
            time.sleep(0.005)
        binary.kill()
        os.kill(executor, signal.SIGKILL)


def claim(path: Path) -> bool:
    """Is true for only the first task that asks."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def submit(folder: Path, binary: Path) -> subprocess.CompletedProcess[str]:
    wrapper = folder / "stand-in"
    command = shlex.join([sys.executable, str(Path(__file__).resolve()), "--stand-in", str(folder), str(binary)])
    wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper.chmod(0o755)
    settings = SETTINGS | {"spark.local.dir": str(folder / "spark")}
    return subprocess.run(
        ["spark-submit", "--master", "local-cluster[2,1,1024]", "--files", str(wrapper)]
        + [f"--conf={name}={value}" for name, value in settings.items()]
        + [str(JOB.resolve()), "--binary", wrapper.name, "--shards", "3", "--out", "cluster", "--work", "work"]
        + ["--allow-errors", "in"],
        cwd=folder,
        env=os.environ | LOOPBACK,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )


def rows(out: Path, table: str) -> list[str]:
    query = f"SELECT to_json(t)::VARCHAR AS row FROM read_parquet('{out}/{table}/*.parquet') t"
    answer = subprocess.check_output(["duckdb", "-json", "-c", query], text=True)
    return sorted(entry["row"] for entry in json.loads(answer or "[]"))


def filtered(out: Path) -> None:
    """Spark trusts a part's page index, so a false one loses rows from a filter."""
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import col

    os.environ |= LOOPBACK
    with SparkSession.builder.master("local[1]").config(map=SETTINGS).getOrCreate() as spark:
        for table, columns in {"posts": ["text", "html", "markdown"], "sites": ["model"]}.items():
            frame = spark.read.parquet(str(out / table))
            first = frame.first()
            for name in columns:
                found = first is not None and first[name] and frame.filter(col(name) == first[name]).count()
                expect(bool(found), f"a Spark filter on {table}.{name} finds no row")


def expect(holds: bool, failure: str) -> None:
    if not holds:
        sys.exit(f"FAIL: {failure}")


def main(binary: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed in range(1, 6):
            subprocess.run(
                [binary, "generate", "--out", folder / f"in/{seed}", "--seed", str(seed), "--threads", "12"],
                check=True,
                capture_output=True,
            )
        # Damage gives status 3, which --allow-errors must turn into 0.
        damaged = folder / "in/5/crawl.warc.gz"
        damaged.write_bytes(damaged.read_bytes()[:-200])
        alone = subprocess.run(
            [binary, "run", "--out", "alone", "in"], cwd=folder, capture_output=True, text=True, check=False
        )
        expect(alone.returncode == PARTIAL, f"one machine exited with {alone.returncode}:\n{alone.stderr}")

        cluster = submit(folder, binary)
        expect(cluster.returncode == 0, f"the cluster exited with {cluster.returncode}:\n{cluster.stdout}")
        expect("ExecutorLostFailure" in cluster.stdout, f"no executor was lost:\n{cluster.stdout}")
        tasks = (folder / "tasks").read_text().splitlines()
        expect(len(tasks) > len(set(tasks)), f"no task was retried: {tasks}")
        for table in TABLES:
            want, got = rows(folder / "alone", table), rows(folder / "cluster", table)
            expect(bool(want), f"{table} is empty, so comparing it shows nothing")
            expect(
                got == want, f"{table}: {len(got)} rows, not {len(want)}; such as {sorted(set(got) ^ set(want))[:2]}"
            )
        filtered(folder / "cluster")
        print(
            f"ok: {len(TABLES)} tables equal one machine's, after an executor was killed ({len(tasks)} task attempts)"
        )


if __name__ == "__main__":
    if sys.argv[1] == "--stand-in":
        stand_in(Path(sys.argv[2]), sys.argv[3:])
    else:
        main(Path(sys.argv[1]).resolve())
