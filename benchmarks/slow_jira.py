"""The sandbox in a process of its own, with latency, taking orders through a pipe."""

import gc
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Any

from jira_effort_bot.sandbox import config
from jira_effort_bot.sandbox.generate import generate
from jira_effort_bot.sandbox.records import Flavor
from jira_effort_bot.sandbox.site import Site
from tests.harness.wire import Wire

LATENCY = 0.1


class SlowJira:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self.variables: dict[str, str] = pipe.recv()

    def ask(self, order: str) -> Any:
        """`night`, `idle`, or `count` for what was served since the last `count`."""
        self._pipe.send(order)
        return self._pipe.recv()


@contextmanager
def slow_jira(folder: Path, flavor: Flavor, tickets: int, **options: int) -> Iterator[SlowJira]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, folder, flavor, tickets, options))
    process.start()
    theirs.close()
    try:
        yield SlowJira(ours)
    finally:
        process.kill()
        process.join()


def _serve(pipe: Connection, folder: Path, flavor: Flavor, tickets: int, options: Any) -> None:
    site = generate(flavor, tickets, **options)
    site.result_window = 2 * tickets  # or the baseline could not page to the end
    gc.freeze()
    wire, random = Wire(LATENCY, keep_responses=False), Random(1)
    with wire.serve(site) as url:
        config.write_config(folder, site, url)
        pipe.send(config.variables(site, url))
        used = time.process_time()
        while order := pipe.recv():
            counts = {
                "requests": len(wire.log),
                "writes": len(wire.writes),
                "busy": time.process_time() - used,
            }
            if order == "night":
                _work_a_day(site, random)
            if order != "count":
                site.clock.advance(hours=2)
            wire.log.clear()
            used = time.process_time()
            pipe.send(counts)


def _work_a_day(site: Site, random: Random) -> None:
    """80 tickets are edited and 20 are newly planned."""
    site.clock.advance(hours=2)
    finished = [
        t for t in site.issues.values() if t.fields.get("timespent") and not site.is_subtask(t)
    ]
    for ticket in random.sample(finished[-400:], 80):
        site.log_work(ticket, 0.5)
    for model in random.sample(finished, 20):
        text = {name: model.fields[name] for name in ("description", "components", "assignee")}
        site.create(model.fields["summary"], text, estimate=4, sprint=site.sprints_of()[-1])
