"""Cases as arrays. Names are hashed, so a case's row depends on that case alone."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize
from zlib import crc32

import numpy as np
from scipy import sparse

from jira_effort_bot.model.cache import Array, Arrays
from jira_effort_bot.tickets import Case

WIDTH = 2**18
TEXT_READ = 500  # characters of each text; logs and stack traces come later
SPARSE = ("words", "tags", "amounts")

_WORD = re.compile(r"\w+")
# Thai, Japanese and Chinese have no spaces, so each pair of characters counts as a word.
_PAIR = re.compile(r"(?=([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2}))")


@dataclass(frozen=True)
class Table:
    """One row for each case."""

    words: sparse.csr_array
    tags: sparse.csr_array
    amounts: sparse.csr_array
    groups: Array  # one column for each kind of group whose recent outcomes are an input
    estimate: Array  # NaN where there is none
    actual: Array
    planned: Array
    known: Array

    def __len__(self) -> int:
        return len(self.estimate)

    def __getitem__(self, rows: slice | Array) -> "Table":
        return Table(**{name: column[rows] for name, column in vars(self).items()})


def encode(cases: Sequence[Case]) -> Arrays:
    """Plain arrays, which `tabulate` joins."""
    arrays = {
        "groups": np.array([_groups(case) for case in cases], np.int64),
        "estimate": np.array([case.estimate or None for case in cases], float),
        "actual": np.array([case.actual for case in cases], float),
        "planned": np.array([case.planned for case in cases], np.int64),
        "known": np.array([case.known for case in cases], np.int64),
    }
    for name, read in zip(SPARSE, (_words, _tags, _amounts), strict=True):
        rows = [read(case) for case in cases]
        arrays[f"{name}.sizes"] = np.array([len(row) for row in rows], np.int32)
        arrays[f"{name}.columns"] = np.fromiter(
            (code(key) % WIDTH for row in rows for key in row), np.int32
        )
        arrays[f"{name}.values"] = np.fromiter(
            (value for row in rows for value in row.values()), np.float32
        )
    return arrays


def tabulate(blocks: Sequence[Arrays]) -> Table:
    joined = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    for name in SPARSE:
        ends = np.r_[0, joined.pop(f"{name}.sizes")].cumsum(dtype=np.int32)
        parts = joined.pop(f"{name}.values"), joined.pop(f"{name}.columns"), ends
        joined[name] = sparse.csr_array(parts, shape=(len(ends) - 1, WIDTH))
    return Table(**joined)


def code(name: str) -> int:
    return crc32(name.encode())


def _split(text: str) -> list[str]:
    text = normalize("NFKC", text[: 3 * TEXT_READ])[:TEXT_READ].casefold()
    return _WORD.findall(text) + ([] if text.isascii() else _PAIR.findall(text))


def _words(case: Case) -> Mapping[str, float]:
    counts = Counter(_split(case.summary) * 2 + _split(case.description))
    for _, value in sorted(case.extras.items()):
        if isinstance(value, str):
            counts.update(_split(value))
    return counts


def _tags(case: Case) -> Mapping[str, float]:
    chosen: dict[str, Iterable[object]] = {
        "project": [case.project],
        "type": [case.type],
        "priority": [case.priority],
        "assignee": [case.assignee],
        "own": [case.own],
        "role": [case.profile.role],
        "seniority": [case.profile.seniority],
        "area": [case.area],
        "activity": [case.activity],
        "parent": [case.parent],
        "points": [None if case.points is None else float(case.points)],
        "component": case.components,
        "label": case.labels,
        **{f"extra {k}": v for k, v in sorted(case.extras.items()) if isinstance(v, tuple)},
    }
    return {f"{k}={v}": 1 for k, values in chosen.items() for v in values if v not in ("", None)}


def _amounts(case: Case) -> Mapping[str, float]:
    """On a log scale, and moved away from zero, which stands for a missing value."""
    amounts = {
        "summary": len(case.summary),
        "description": len(case.description),
        "points": case.points,
        "total experience": case.profile.total_experience,
        "company experience": case.profile.company_experience,
        "projects": case.profile.projects,
        "competence": case.profile.competence,
        **{f"extra {k}": v for k, v in sorted(case.extras.items()) if isinstance(v, int | float)},
    }
    return {
        name: math.copysign(0.1 + math.log1p(abs(value)), value)
        for name, value in amounts.items()
        if value is not None and math.isfinite(value)
    }


def _groups(case: Case) -> list[int]:
    place = f"{case.components or case.area or case.parent}"
    kind = f"{case.type} {case.activity}"
    person = case.assignee
    return [code(name) for name in (person, kind, place, f"{person} {kind}", f"{person} {place}")]
