"""The settings that results are reported on. They were fixed before the ensemble was written,
and nothing is tuned on them: develop on `development.py`."""

import numpy as np
from scipy.special import expit, ndtr

from benchmarks.quality.world import Setting


def _wealth(c):
    return (np.log(c.history) - 5) / 0.9


def _habit(c):
    return 0.35 * _wealth(c) - c.recency / 400 + 0.3 * c.member


def _order(c):
    return 55 + 2.5 * np.sqrt(c.history)


def rare_smooth(c, arm):
    pull = 0.3 + 0.5 * np.tanh(c.score) + 0.6 * (np.exp(-c.recency / 120) - 0.45)
    return expit(-3.3 + _habit(c) + arm * pull), _order(c)


def rare_stepped(c, arm):
    lift = 0.05 * ((c.recency > 60) & (c.age < 50)) + 0.03 * (c.history > 400)
    return expit(-3.4 + _habit(c)) + arm * lift, _order(c)


def common_interacting(c, arm):
    pull = 0.1 + 0.25 * c.score * (2 * c.app - 1) + 0.2 * _wealth(c) * (c.age - 48) / 17
    return ndtr(-0.7 + 0.5 * _habit(c) + arm * pull), 0.45 * _order(c)


def order_size_alone(c, arm):
    growth = 0.5 * expit((c.visits - 3) * 1.2) - 0.12 * c.member
    return expit(-1.6 + _habit(c)), 0.8 * _order(c) * (1 + arm * growth)


def put_off(c, arm):
    loyal = expit(3 * (_habit(c) - 0.2))
    chance = expit(-2.6 + 1.3 * _habit(c))
    return chance * (1 - 0.45 * arm * loyal) + 0.05 * arm * (1 - loyal), _order(c)


def constant(c, arm):
    return expit(-2.7 + _habit(c)) + 0.03 * arm, 80.0


def no_effect(c, arm):
    return expit(-2.7 + _habit(c)), _order(c)


def heavy_tails(c, arm):
    pull = 0.7 * c.region.isin(["B", "D"]) + 0.25 * np.minimum(c.visits, 5) - 0.65
    return expit(-2.8 + _habit(c) + arm * pull), _order(c)


def small_control(c, arm):
    ratio = 0.8 + 1.3 * np.exp(-(((c.age - 35) / 14) ** 2)) + 0.2 * c.app
    return expit(-3 + _habit(c)) * ratio**arm, _order(c) * 1.03**arm


def yes_no(c, arm):
    lift = 0.09 * ndtr(c.x8) * (c.recency < 200) - 0.02 * c.member
    return 0.04 + 0.5 * expit(-1.8 + _habit(c) + 0.4 * c.x9) + arm * lift, 1.0


def continuous(c, arm):
    level = 40 + 12 * np.sin(c.score * c.x8) + 8 * np.abs(c.x9) + 15 * _habit(c)
    return 1.0, level + arm * (9 * expit(3 * c.score) * expit((c.age - 40) / 5) - 1.5)


def few_rows(c, arm):
    pull = 0.15 - 0.45 * _wealth(c) + 0.4 * (c.region == "A")
    return expit(-1 + _habit(c) + arm * pull), 0.5 * _order(c)


def many_features(c, arm):
    level = -1.9 + _habit(c) + 0.1 * (c.x10 - c.x20 + c.x30 - c.x40 + c.x50)
    pull = 0.45 * np.maximum(c.x60, -0.5) - 0.35 * (c.x70 > 0.5) + 0.15
    return expit(level + arm * pull), 1.0


def many_rows(c, arm):
    pull = 0.5 * np.cos(c.recency / 70) * c.app + 0.5 * (c.visits >= 2) * (c.score < 0.5)
    return expit(-3.3 + _habit(c) + arm * pull), _order(c) * (1 + 0.1 * arm * c.member)


SETTINGS = (
    Setting("Rare purchases, smooth effect", rare_smooth, "lognormal"),
    Setting("Rare purchases, stepped effect", rare_stepped, "lognormal"),
    Setting("Common purchases, interacting effect", common_interacting, "lognormal", rows=6000),
    Setting("Order size alone", order_size_alone, "lognormal", 0.5, rows=6000),
    Setting("Loyal customers put off", put_off, "lognormal", rows=8000),
    Setting("Constant effect", constant, "lognormal", rows=5000),
    Setting("No effect", no_effect, "lognormal", rows=5000),
    Setting("Heavy tails", heavy_tails, "pareto", 2.2, rows=8000),
    Setting("10% control group", small_control, "lognormal", rows=15_000, treated=0.9),
    Setting("Yes/no outcome", yes_no, "none", rows=8000, features=12, value=100),
    Setting("Continuous outcome", continuous, "normal", 20, rows=5000, features=12),
    Setting("2,000 rows, 5 features", few_rows, "lognormal", rows=2000, features=5),
    Setting("100 features", many_features, "none", rows=5000, features=100, value=80),
    Setting("200,000 rows", many_rows, "lognormal", rows=200_000),
)
