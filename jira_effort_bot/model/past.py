"""The finished cases, and the neighbours that any beginning of that history gives a ticket."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import pairwise

import msgspec
import numpy as np

from jira_effort_bot.model import features, neighbours, paper
from jira_effort_bot.model.cache import Array, Arrays, Cache
from jira_effort_bot.model.distance import Distance, Outcome
from jira_effort_bot.model.neighbours import Neighbourhood
from jira_effort_bot.tickets import Case, Method, Target

VERSION = 1  # raise it with any change to what is cached
FEWEST = 10  # cases that a distance can be learned from
POOL = 5_000  # the newest cases that it is learned from
# It is relearned when the history has grown by this share of the pool. Points need no trees, so
# that is cheap, and they gain more from it.
GROWTH = {"hours": 0.15, "points": 0.03}
RECENT_SPRINTS = 12
RECENT_CASES = 1_000
BLOCK = 125  # cases are encoded and cached this many at a time
BATCH = 200  # tickets are compared with the pool this many at a time


class Past:
    def __init__(self, target: Target, method: Method, saved: bytes | None = None) -> None:
        self.target, self.method = target, method
        self.cases: list[Case] = []
        self.cache = Cache(saved)
        self._digests: dict[tuple[int, int], bytes] = {}  # by span of positions

    def add(self, cases: Sequence[Case]) -> None:
        joined = [*self.cases[-1:], *cases]
        self.cases.extend(cases)
        if any(_order(a) > _order(b) for a, b in pairwise(joined)):
            self.cases.sort(key=_order)
            self._digests.clear()
        self._forget()

    def known_before(self, moment: int) -> int:
        return bisect_left(self.cases, moment, key=lambda case: case.known)

    def recent_sprints(self) -> list[tuple[int, list[Case]]]:
        """The last sprints, newest first: how many cases were known at the start, and its own."""
        sprints: dict[tuple[int, int], list[Case]] = defaultdict(list)
        for case in self.cases[-RECENT_CASES:]:
            sprints[case.planned, case.period].append(case)
        newest = sorted(sprints, reverse=True)[:RECENT_SPRINTS]
        found = [(self.known_before(start), sprints[start, id]) for start, id in newest]
        found[1:] = [pair for pair in found[1:] if pair[0] >= len(self.cases) - RECENT_CASES]
        return [(seen, cases) for seen, cases in found if seen >= FEWEST]

    def digest(self, seen: int) -> bytes:
        """Of all that `neighbourhoods` depends on, given the first `seen` cases."""
        return self._digest(self._window(seen)[0], seen)

    def neighbourhoods(self, cases: Sequence[Case], seen: int) -> list[Neighbourhood]:
        """From the first `seen` cases, of which there must be FEWEST."""
        start, checkpoint = self._window(seen)
        search = self._by_paper if self.method == "paper" else self._by_distance
        found = dict(search(cases, start, checkpoint, seen)) if cases else {}
        return [replace(found[i], rows=found[i].rows + start) for i in range(len(cases))]

    def _by_distance(
        self, cases: Sequence[Case], start: int, checkpoint: int, seen: int
    ) -> Iterator[tuple[int, Neighbourhood]]:
        past = features.tabulate(self._blocks(features.encode, start, seen))
        asked = features.tabulate([features.encode(cases)])
        enough = np.isfinite(past.estimate[: checkpoint - start]).sum() >= FEWEST
        adapted = np.isfinite(asked.estimate) & enough
        kinds: list[tuple[Outcome, Array]] = [("ratio", adapted), (self.target, ~adapted)]
        for outcome, chosen in kinds:
            if len(positions := np.flatnonzero(chosen)):
                digest = self._digest(start, checkpoint)
                fetch = partial(self.cache.fetch, f"{outcome}-{checkpoint}", digest)
                distance = Distance(past, checkpoint - start, outcome, fetch)
                for batch in np.split(positions, range(BATCH, len(positions), BATCH)):
                    found = neighbours.find(distance, asked[batch])
                    yield from zip(batch, found, strict=True)

    def _by_paper(
        self, cases: Sequence[Case], start: int, checkpoint: int, seen: int
    ) -> Iterator[tuple[int, Neighbourhood]]:
        blocks = self._blocks(paper.encode, start, seen)
        past = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        trained = {name: column[: checkpoint - start] for name, column in past.items()}
        digest = self._digest(start, checkpoint)
        size = self.cache.fetch(f"paper-{checkpoint}", digest, lambda: paper.choose_size(trained))
        for first in range(0, len(cases), BATCH):
            asked = paper.encode(cases[first : first + BATCH])
            yield from enumerate(paper.find(past, asked, int(size["k"])), first)

    def _window(self, seen: int) -> tuple[int, int]:
        """Where the pool starts, and the last checkpoint: functions of the count alone."""
        checkpoint = following = FEWEST
        while following <= seen:
            checkpoint = following
            following += 1 + int(min(checkpoint, POOL) * GROWTH[self.target])
        return max(checkpoint - POOL, 0) // BLOCK * BLOCK, checkpoint

    def _blocks(
        self, encode: Callable[[Sequence[Case]], Arrays], start: int, end: int
    ) -> list[Arrays]:
        blocks = []
        for first in range(start, end, BLOCK):
            last = min(first + BLOCK, end)
            make = partial(encode, self.cases[first:last])
            whole = last - first == BLOCK
            digest = self._digest(first, last)
            blocks.append(self.cache.fetch(f"cases-{first}", digest, make) if whole else make())
        return blocks

    def _digest(self, start: int, end: int) -> bytes:
        if (start, end) not in self._digests:
            if end - start <= BLOCK:
                parts = [fingerprint(case) for case in self.cases[start:end]]
            else:
                parts = [self._digest(at, min(at + BLOCK, end)) for at in range(start, end, BLOCK)]
            label = f"{VERSION} {self.target} {self.method} {start}".encode()
            self._digests[start, end] = sha256(b"".join([label, *parts])).digest()
        return self._digests[start, end]

    def _forget(self) -> None:
        """Drop what neither a prediction nor a replay of the recent sprints can need."""
        counts = [len(self.cases), *(seen for seen, _ in self.recent_sprints())]
        starts, checkpoints = zip(*map(self._window, counts), strict=True)
        kinds = ("ratio", self.target, "paper")
        self.cache.keep(
            {f"cases-{first}" for first in range(min(starts), len(self.cases), BLOCK)}
            | {f"{kind}-{checkpoint}" for kind in kinds for checkpoint in checkpoints}
            | {"trials"}
        )


def fingerprint(case: Case) -> bytes:
    return sha256(msgspec.msgpack.encode(case, order="deterministic")).digest()[:16]


def _order(case: Case) -> tuple[int, int]:
    return case.known, case.id
