"""A forest of randomised trees as plain arrays, which can be applied without scikit-learn."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse

from jira_effort_bot.model.cache import Array, Arrays

TREES = 48
LEAF = 5


def grow(inputs: Array, outcomes: Array) -> tuple[Arrays, Array]:
    """The nodes of all trees in one numbering, and the leaves that `inputs` fall in."""
    from sklearn.tree import ExtraTreeRegressor  # slow to import

    def one(seed: int) -> Any:
        tree = ExtraTreeRegressor(min_samples_leaf=LEAF, max_features=1 / 3, random_state=seed)
        return tree.fit(by_column, outcomes, check_input=False).tree_

    # Trees this small take less time to grow than scikit-learn's forest takes to manage them.
    by_column = np.asfortranarray(inputs)
    with ThreadPoolExecutor(2) as pool:
        trees = list(pool.map(one, np.random.RandomState(0).randint(2**31 - 1, size=TREES)))
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
    children = [
        np.c_[tree.children_left, tree.children_right] + root
        for tree, root in zip(trees, roots, strict=True)
    ]
    nodes: Arrays = {
        "roots": roots,
        "children": np.concatenate(children, dtype=np.int32),
        "input": np.concatenate([tree.feature for tree in trees], dtype=np.int16),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
    }
    return nodes, np.stack([tree.apply(inputs) for tree in trees], 1, dtype=np.int32) + roots


def leaves_of(forest: Arrays, inputs: Array) -> Array:
    """For each row, its leaf in each tree."""
    nodes = np.tile(forest["roots"], len(inputs))
    moving = np.arange(len(nodes))
    while len(moving := moving[forest["input"][nodes[moving]] >= 0]):
        at = nodes[moving]
        right = inputs[moving // TREES, forest["input"][at]] > forest["threshold"][at]
        nodes[moving] = forest["children"][at, right.astype(np.intp)]
    return nodes.reshape(len(inputs), TREES)


def membership(forest: Arrays, leaves: Array) -> sparse.csr_array:
    """A matrix of rows by nodes."""
    parts = np.ones(leaves.size, np.float32), leaves.ravel(), np.arange(0, leaves.size + 1, TREES)
    return sparse.csr_array(parts, shape=(len(leaves), len(forest["input"])))
