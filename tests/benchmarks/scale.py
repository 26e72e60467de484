"""Table 1 on one core and on all, and at ten times its replicates. Each run starts cold."""

from tempfile import TemporaryDirectory

from timing import command, print_table

READ = "import pcastab; pcastab.simulate(replicates={}, cache={!r}).{}"

if __name__ == "__main__":
    rows = []
    for replicates, jobs in ((5000, 1), (5000, -1), (50_000, -1)):
        with TemporaryDirectory() as cache:
            options = ["-p", "replicates", str(replicates), "--jobs", str(jobs)]
            run = ["-m", "pcastab", "simulate", *options, "--out", f"{cache}/study.parquet"]
            steps = {f"pcastab simulate --jobs {jobs}": run}
            if jobs == -1:
                for call in ("summary()", "roc(['population', 'p'])"):
                    steps[call] = ["-c", READ.format(replicates, cache, call)]
            for name, words in steps.items():
                rows.append((name, f"{replicates:,}", *command(*words, cache=cache)))
    print_table("Scale", ["Step", "Replicates", "Seconds", "Largest process, MB"], rows)
