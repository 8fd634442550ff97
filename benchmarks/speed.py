"""Times whole commands beside the baseline: python -m benchmarks.speed

The baseline waits for each answer, so the time that the sandbox spends computing is taken off its
figure. Nothing is taken off the bot's.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.slow_jira import SlowJira, slow_jira
from jira_effort_bot.sandbox.records import Flavor
from tests.service.support import Visitor

BOT = [sys.executable, "-m", "jira_effort_bot"]
BASELINE = [sys.executable, str(Path(__file__).with_name("baseline.py"))]
ADMIN_TOKEN = "only-for-the-benchmark"
TABS = ("", "/mappings", "/preview", "/accuracy")


@dataclass
class Measured:
    seconds: float
    mib: float
    requests: int
    writes: int
    sandbox_busy: float
    output: str

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s, {self.mib:.0f} MiB, {self.requests} requests "
            f"({self.writes} writes), sandbox busy {self.sandbox_busy:.1f} s"
        )


@dataclass
class Bench:
    folder: Path
    jira: SlowJira

    def measure(self, *command: str) -> Measured:
        self.jira.ask("count")
        start = time.perf_counter()
        env = os.environ | self.jira.variables
        with subprocess.Popen(command, cwd=self.folder, env=env, stdout=-1, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        assert status == 0, output
        served = self.jira.ask("count")
        mib = usage.ru_maxrss / 1024
        return Measured(seconds, mib, served["requests"], served["writes"], served["busy"], output)

    def run(self, written: int, *options: str) -> Measured:
        result = self.measure(*BOT, "run", "--json", *options)
        assert sum(team["written"] for team in json.loads(result.output)["teams"]) == written
        return result

    def baseline(self, written: int) -> Measured:
        result = self.measure(*BASELINE)
        assert int(result.output) == written
        return result

    def median(self, *arguments: str) -> str:
        return (
            f"{statistics.median(self.measure(*BOT, *arguments).seconds for _ in range(5)):.2f} s"
        )

    def slowest_page(self) -> str:
        """Of a team's admin pages. A preview or a replay is then made in the background."""
        env = os.environ | self.jira.variables | {"EFFORT_BOT_ADMIN_TOKEN": ADMIN_TOKEN}
        command = [*BOT, "serve", "--port", "0"]
        with subprocess.Popen(command, cwd=self.folder, env=env, stdout=-1, text=True) as process:
            assert process.stdout
            try:
                visitor = Visitor(process.stdout.readline().split()[-1].rstrip("/"))
                visitor.sign_in(ADMIN_TOKEN)
                pages = [visitor.get(f"/teams/1{tab}") for tab in TABS]
            finally:
                process.kill()
        assert all(page.ok and "sign-in" not in page.url for page in pages)
        return f"{max(page.elapsed.total_seconds() for page in pages):.2f} s"


@contextmanager
def bench(flavor: Flavor, tickets: int, **options: int) -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as name,
        slow_jira(Path(name), flavor, tickets, **options) as jira,
    ):
        yield Bench(Path(name), jira)


def show(label: str, result: object, baseline: Measured | None = None) -> None:
    print(f"{label}: {result}", flush=True)
    if baseline and isinstance(result, Measured):
        ratio = (baseline.seconds - baseline.sandbox_busy) / result.seconds
        print(f"    {ratio:.1f} times as fast as the baseline: {baseline}", flush=True)


def one_team(flavor: Flavor, tickets: int, compare: bool) -> None:
    label, small = f"{flavor}, {tickets:,} tickets", tickets <= 10_000
    slow_first = None
    if compare and small:
        with bench(flavor, tickets) as other:
            slow_first = other.baseline(100)
    with bench(flavor, tickets) as here:
        show(f"{label}, first sync (a dry run)", here.run(0, "--dry-run"))
        (here.folder / "effort-bot.db").unlink()
        first = here.run(100)
        show(f"{label}, first run", first, slow_first)
        here.jira.ask("idle")
        here.run(0)
        here.jira.ask("idle")
        show(f"{label}, night with no change", here.run(0))
        nights = []
        for _ in range(3):
            here.jira.ask("night")
            nights.append(here.run(20))
        key = json.loads(first.output)["teams"][0]["steps"][0]["key"]
        here.jira.ask("idle")
        for arguments in (["--help"], ["status"], ["explain", key]):
            show(f"{label}, {arguments[0]}", here.median(*arguments))
        show(f"{label}, slowest admin page", here.slowest_page())
        here.jira.ask("night")
        night = sorted(nights, key=lambda result: result.seconds)[1]
        show(f"{label}, ordinary night", night, here.baseline(20) if compare else None)


def many_teams(flavor: Flavor) -> None:
    with bench(flavor, 1000, boards=100, planned=8) as here:
        show(f"{flavor}, 100 teams of 1,000 tickets, first run", here.run(800))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flavor", choices=["cloud", "datacenter"], action="append")
    parser.add_argument("--tickets", type=int, action="append", help="default: 10000 and 100000")
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    flavors = arguments.flavor or ["cloud", "datacenter"]
    for tickets in arguments.tickets or [10_000, 100_000]:
        for flavor in flavors:
            one_team(flavor, tickets, not arguments.no_baseline)
    if not arguments.tickets:
        many_teams(flavors[0])


if __name__ == "__main__":
    main()
