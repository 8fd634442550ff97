"""Time and peak memory of `inspect` on a generated export: python -m benchmarks.exports"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from string import ascii_lowercase

MAX_SECONDS = 10
MAX_MEBIBYTES = 1024
CUSTOM_FIELDS = 150
HEADER = [
    *("Summary", "Issue key", "Issue id", "Issue Type", "Status", "Status Category", "Priority"),
    *("Resolution", "Assignee", "Reporter", "Created", "Updated", "Resolved", "Description"),
    *("Original estimate", "Time Spent", "Σ Original Estimate", "Σ Time Spent", "Parent"),
    "Custom field (Story Points)",
    *["Components"] * 3,
    *["Labels"] * 6,
    *["Sprint"] * 8,
    *["Log Work"] * 8,
    *["Comment"] * 20,
    *(f"Custom field (Field {number})" for number in range(CUSTOM_FIELDS)),
]


def write_export(path: Path, tickets: int) -> None:
    """Ten years of tickets in the shape of an "all fields" export from Jira Cloud."""
    rng = random.Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(2, 9))) for _ in range(5000)]
    words += ["café", "größer", "→", "🙂", '"quoted",', "\n"]

    def text(mean: int) -> str:
        return " ".join(rng.choices(words, k=1 + int(rng.expovariate(1 / mean))))

    def stamp(moment: datetime) -> str:
        return f"{moment:%d/%b/%y} {moment.hour % 12 or 12}:{moment:%M %p}"

    def several(values: list[str], columns: int) -> list[str]:
        return values + [""] * (columns - len(values))

    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for number in range(1, tickets + 1):
            day = 3650 * number / tickets
            created = datetime(2015, 1, 5) + timedelta(day)
            resolved = created + timedelta(rng.uniform(0.1, 28))
            done, subtask = rng.random() < 0.95, number % 5 == 0
            status = "Done" if done else "To Do"
            estimate, spent = 1800 * rng.randint(1, 32), 900 * rng.randint(1, 96) if done else ""
            sprints = [f"Sprint {int(day // 14) + later}" for later in range(rng.randint(1, 3))]
            person = f"user{rng.randrange(200)}"
            comments = [f"{stamp(resolved)};{person};{text(25)}" for _ in range(rng.randrange(5))]
            writer.writerow(
                [
                    *(text(8), f"GEN-{number}", 10_000 + number),
                    *("Sub-task" if subtask else "Story", status, status, "Medium"),
                    *("Done" if done else "", person, f"user{rng.randrange(200)}"),
                    *(stamp(created), stamp(resolved + timedelta(1))),
                    *(stamp(resolved) if done else "", text(90)),
                    *(estimate, spent, estimate, spent, 9_999 + number if subtask else ""),
                    float(rng.choice((1, 2, 3, 5, 8))),
                    *several(rng.sample(words[:30], 1), 3),
                    *several(rng.sample(words[:100], 2), 6),
                    *several(sprints, 8),
                    *several([f";{stamp(resolved)};{person};{spent}"] if done else [], 8),
                    *several(comments, 20),
                    *several(rng.sample(words, 5), CUSTOM_FIELDS),
                ]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=100_000)
    tickets = parser.parse_args().tickets
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "generated.csv"
        write_export(path, tickets)
        megabytes = path.stat().st_size / 10**6
        command = [sys.executable, "-m", "jira_effort_bot", "inspect", str(path), "--json"]
        began = time.perf_counter()
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        seconds = time.perf_counter() - began
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{found['tickets']:,} generated tickets, {len(HEADER)} columns, {megabytes:.0f} MB")
    print(f"inspect: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of processor time)")
    print(f"peak memory: {mebibytes:.0f} MiB")
    if found["tickets"] != tickets:
        sys.exit(f"{tickets:,} tickets were written.")
    if tickets <= 100_000 and (seconds > MAX_SECONDS or mebibytes > MAX_MEBIBYTES):
        sys.exit(f"The bounds are {MAX_SECONDS} s and {MAX_MEBIBYTES} MiB.")


if __name__ == "__main__":
    main()
