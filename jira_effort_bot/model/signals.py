"""What the distance is learned from: term weights, ridge scores and groups' recent outcomes."""

import numpy as np
from scipy import sparse

from jira_effort_bot.model.cache import Array
from jira_effort_bot.model.features import WIDTH, Table

FOLDS = 4
GROUP_MEMORY = 20  # cases
TEAM_MEMORY = 100


def frequencies(matrix: sparse.csr_array) -> Array:
    """How many rows use each column."""
    return np.bincount(matrix.indices, minlength=WIDTH)


def tf_idf(matrix: sparse.csr_array, frequency: Array, total: int) -> sparse.csr_array:
    """Rows of length one, in which rare terms weigh most."""
    rarity = 1 + np.log((1 + total) / (1 + frequency[matrix.indices]), dtype=np.float32)
    values = (1 + np.log(matrix.data)) * rarity
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def ridge(terms: sparse.csr_array, outcomes: Array, penalty: float) -> tuple[Array, Array]:
    """Coefficients, the intercept last, and each row's score from a fit that did not see it."""
    from scipy.sparse.linalg import lsqr  # slow to import

    # One intercept for all folds: a fold's own would lean away from the rows it left out.
    mean = outcomes.mean()

    def fit(rows: Array) -> Array:
        slopes = lsqr(terms[rows], outcomes[rows] - mean, penalty**0.5, atol=1e-3, btol=1e-3)[0]
        return np.append(slopes, mean)

    fold = np.arange(len(outcomes)) % FOLDS
    scores = np.empty(len(outcomes))
    for held_out in range(FOLDS):
        scores[fold == held_out] = score(terms[fold == held_out], fit(fold != held_out))
    return fit(fold >= 0), scores


def score(terms: sparse.csr_array, coefficients: Array) -> Array:
    return np.asarray(terms @ coefficients[:-1] + coefficients[-1])


def recent_means(past: Table, outcomes: Array, groups: Array, seen: Array) -> tuple[Array, Array]:
    """For tickets planned when `seen` rows of `past` were known: the mean of the last outcomes of
    the team and of each of their groups, and how many cases ago each group last finished one.
    """
    rows = np.flatnonzero(~np.isnan(outcomes))

    def last(members: Array, asked: Array, memory: int) -> tuple[Array, Array, Array]:
        order = np.argsort(members[rows], kind="stable")
        span = len(past) + 1
        keys = (members[rows] * span + rows)[order]
        sums = np.r_[0, outcomes[rows][order].cumsum()]
        end = np.searchsorted(keys, asked * span + seen)
        start = np.maximum(np.searchsorted(keys, asked * span), end - memory)
        age = np.where(end > start, seen - keys[end - 1] % span, 10_000)
        return sums[end] - sums[start], end - start, age

    total, count, _ = last(np.zeros(len(past), int), np.zeros(len(seen), int), TEAM_MEMORY)
    team = total / np.maximum(count, 1)
    means, ages = [team], []
    for members, asked in zip(past.groups.T, groups.T, strict=True):
        total, count, age = last(members, asked, GROUP_MEMORY)
        means.append((total + 1.5 * team) / (count + 1.5))
        ages.append(np.log(age))
    return np.column_stack(means), np.column_stack(ages)
