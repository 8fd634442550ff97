"""How alike two tickets are, learned from what told the outcomes of past tickets apart."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import sparse

from jira_effort_bot.model import forest
from jira_effort_bot.model.cache import Array, Arrays
from jira_effort_bot.model.features import Table
from jira_effort_bot.model.signals import frequencies, recent_means, ridge, score, tf_idf

# What neighbours should have in common: actual over estimate, hours, or points.
Outcome = Literal["ratio", "hours", "points"]

PENALTY = {"ratio": 6.0, "hours": 3.0, "points": 1.5}
COMMON_TAGS = 12  # the trees see these directly, and the rest through the ridge scores
WILDEST_RATIO = 2.0  # as a logarithm
SCORE_WIDTH = 0.35  # for points, in standard deviations of the outcome


class Distance:
    """Learned from the first `trained` rows of `past`, and applied to all of them.

    `fetch` is given the function that does the learning, and may answer from a cache instead.
    """

    def __init__(
        self,
        past: Table,
        trained: int,
        outcome: Outcome,
        fetch: Callable[[Callable[[], Arrays]], Arrays],
    ) -> None:
        self.past, self.outcome, self._trained = past, outcome, trained
        self._size = np.log1p(past.actual) if outcome == "points" else np.log(past.actual)
        self._ratio = (self._size - np.log(past.estimate)).clip(-WILDEST_RATIO, WILDEST_RATIO)
        # The rows that can be neighbours.
        self.rows = np.flatnonzero(np.isfinite(self._ratio if outcome == "ratio" else self._size))
        self._seen = np.searchsorted(past.known, past.planned)
        self._word_use = frequencies(past.words[:trained])
        self._tag_use = frequencies(past.tags[:trained])
        self._learned = fetch(self._learn)
        self._words, self._tags = self._weighted(past)
        later = self.rows[self.rows >= trained]
        places = self._places(past[later], self._seen[later])
        self._pool = np.concatenate([self._learned["places"], places])

    def compare(self, asked: Table) -> tuple[Array, Array, Array]:
        """For each ticket and each of `rows`: learned closeness, likeness of text and of tags."""
        words, tags = self._weighted(asked)
        places = self._places(asked, np.full(len(asked), len(self.past)))
        if self.outcome == "points":
            gaps = (places[:, None] - self._pool) / SCORE_WIDTH
            closeness = np.exp(-0.5 * np.minimum(gaps**2, 50))
        else:
            pool = forest.membership(self._learned, self._pool)
            shares = forest.membership(self._learned, places)
            shares.data /= np.bincount(pool.indices)[shares.indices] * forest.TREES
            closeness = (_products(shares, pool) + 1e-5) ** 0.75
        text, tagged = _products(words, self._words), _products(tags, self._tags)
        return closeness, text.take(self.rows, 1), tagged.take(self.rows, 1)

    def _weighted(self, table: Table) -> tuple[sparse.csr_array, sparse.csr_array]:
        return (
            tf_idf(table.words, self._word_use, self._trained),
            tf_idf(table.tags, self._tag_use, self._trained),
        )

    def _learn(self) -> Arrays:
        table, size = self.past[: self._trained], self._size[: self._trained]
        learned = self._choose_columns(table)
        terms = self._terms(table, learned)
        if self.outcome == "points":
            scaled = size / (size.std() or 1)
            learned["size"], learned["places"] = ridge(terms, scaled, PENALTY["points"])
            return learned
        rows = self.rows[self.rows < self._trained]
        learned["size"], sizes = ridge(terms, size, PENALTY["hours"])
        scores, outcomes = [sizes[rows]], size
        if self.outcome == "ratio":
            ratio, terms = self._ratio[rows], self._with_estimate(terms[rows], table[rows])
            learned["ratio"], ratios = ridge(terms, ratio, PENALTY["ratio"])
            # Trees that also split by the size of the miss give better ranges and risks.
            scores, outcomes = [*scores, ratios], np.c_[ratio, abs(ratio)]
        inputs = self._inputs(table[rows], self._seen[rows], scores, learned)
        trees, leaves = forest.grow(inputs, outcomes)
        return {**learned, **trees, "places": leaves}

    def _choose_columns(self, table: Table) -> Arrays:
        """The words, tags and amounts that can tell tickets apart."""
        tags = np.flatnonzero((self._tag_use > 1) & (self._tag_use < len(table)))
        lately = frequencies(table.tags[-1500:])[tags]
        amounts = np.unique(table.amounts.indices)
        values = table.amounts[:, amounts].toarray()
        values[values == 0] = np.nan
        varied = np.nanmax(values, 0) > np.nanmin(values, 0)
        return {
            "words": np.flatnonzero(self._word_use > 1),
            "tags": tags,
            "common": tags[np.argsort(-lately, kind="stable")[:COMMON_TAGS]],
            "amounts": amounts[varied],
            "centre": np.nanmean(values[:, varied], 0),
            "scale": np.nanstd(values[:, varied], 0) + 0.01,
        }

    def _places(self, table: Table, seen: Array) -> Array:
        """Where tickets fall: on the scale of the ridge score for points, else in the trees."""
        learned = self._learned
        terms = self._terms(table, learned)
        scores = [score(terms, learned["size"])]
        if self.outcome == "points":
            return scores[0]
        if self.outcome == "ratio":
            scores.append(score(self._with_estimate(terms, table), learned["ratio"]))
        return forest.leaves_of(learned, self._inputs(table, seen, scores, learned))

    def _terms(self, table: Table, learned: Arrays) -> sparse.csr_array:
        """The inputs of the ridge regressions."""
        known = learned["words"]
        words = tf_idf(table.words[:, known], self._word_use[known], self._trained)
        amounts = sparse.csr_array(0.15 * _amounts(table, learned))
        parts = [words, 0.5 * table.tags[:, learned["tags"]], amounts]
        return sparse.hstack(parts, format="csr", dtype=float)

    def _with_estimate(self, terms: sparse.csr_array, table: Table) -> sparse.csr_array:
        usual = np.nanmean(np.log(self.past.estimate[: self._trained]))
        estimate = sparse.csr_array(np.log(table.estimate)[:, None] - usual)
        return sparse.hstack([terms, estimate], format="csr")

    def _inputs(self, table: Table, seen: Array, scores: list[Array], learned: Arrays) -> Array:
        """The inputs of the trees. Given an estimate, sizes count relative to it."""
        sizes, ages = recent_means(self.past, self._size, table.groups, seen)
        columns = [sizes, *scores]
        if self.outcome == "ratio":
            estimate = np.log(table.estimate)
            ratios, _ = recent_means(self.past, self._ratio, table.groups, seen)
            size, ratio = scores
            columns = [sizes - estimate[:, None], size - estimate, ratios, ratio, estimate]
        amounts = _amounts(table, learned)
        tags = table.tags[:, learned["common"]].toarray()
        return np.column_stack([*columns, ages, seen, amounts, tags]).astype(np.float32)


def _amounts(table: Table, learned: Arrays) -> Array:
    """Standardised. A missing one counts as average: an unsized ticket is not a small one."""
    given = table.amounts[:, learned["amounts"]].toarray()
    return np.where(given == 0, 0, (given - learned["centre"]) / learned["scale"]).clip(-4, 4)


def _products(asked: sparse.csr_array, pool: sparse.csr_array) -> Array:
    return np.ascontiguousarray((pool @ asked.T).toarray().T)
