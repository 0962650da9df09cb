"""How much each column's splits help on rows that did not choose them."""

from typing import Any

import numpy as np

from analysis.arrays import Floats, Ints


def held_out_gains(forest: Any, x: Floats, treatment: Floats, outcome: Floats) -> Floats:
    """Each column's unbiased split improvement (Zhou and Hooker 2021).

    A split's usual gain squares the gap between its sides, so noise always counts in its favour,
    and most for a column with many values. This multiplies the gap in the rows that chose the
    split by the gap in all other rows, which for noise averages 0. A node's effect is the slope
    of `outcome` on `treatment`, so a treatment of 1 gives a regression forest's gains.
    """
    moments = np.array([treatment * outcome, treatment**2])
    gains = np.zeros(x.shape[1])
    for tree, drawn in zip(forest.estimators_, forest.get_subsample_inds(), strict=True):
        leaf = tree.apply(x, check_input=False)
        choosers = drawn[tree.get_train_test_split_inds()[0]]
        chosen = _node_totals(tree.tree_, leaf[choosers], moments[:, choosers])
        others = _node_totals(tree.tree_, leaf, moments) - chosen
        splits = np.flatnonzero(tree.tree_.children_left >= 0)
        left, right = tree.tree_.children_left[splits], tree.tree_.children_right[splits]
        size = chosen[1, left] * chosen[1, right] / chosen[1, splits]
        gain = size * _gap(chosen, left, right) * _gap(others, left, right)
        gains += np.bincount(tree.tree_.feature[splits], gain, len(gains))
    return gains


def _node_totals(tree: Any, leaf: Ints, moments: Floats) -> Floats:
    totals = np.array([np.bincount(leaf, moment, tree.node_count) for moment in moments])
    left, right = tree.children_left, tree.children_right
    for node in np.flatnonzero(left >= 0)[::-1]:  # children are numbered after their parent
        totals[:, node] = totals[:, left[node]] + totals[:, right[node]]
    return totals


def _gap(totals: Floats, left: Ints, right: Ints) -> Floats:
    effect = totals[0] / totals[1]
    return effect[left] - effect[right]
