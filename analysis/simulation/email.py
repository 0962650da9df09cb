"""A retailer's e-mail test in which every customer's true effect is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats

HISTORY_EDGES = (100, 200, 350, 500, 750, 1000)
HISTORY_SEGMENTS = (
    "1) $0 - $100",
    "2) $100 - $200",
    "3) $200 - $350",
    "4) $350 - $500",
    "5) $500 - $750",
    "6) $750 - $1,000",
    "7) $1,000 +",
)
SHARE_MAILED = 0.5
ORDER_LOG_SD = 0.6


@dataclass(frozen=True)
class Behaviour:
    """What each customer would do in one arm."""

    visit_chance: Floats
    purchase_chance: Floats
    mean_order: Floats

    @property
    def mean_spend(self) -> Floats:
        return self.purchase_chance * self.mean_order


def email_experiment(rows: int = 20_000, seed: int = 1) -> pd.DataFrame:
    """Customers with Hillstrom's columns, half of them e-mailed, and their `true_uplift`."""
    rng = np.random.default_rng(seed)
    customers = _customers(rows, rng)
    mailed = rng.permutation(rows) < SHARE_MAILED * rows
    without, with_email = _behaviour(customers, False), _behaviour(customers, True)
    actual = _behaviour(customers, mailed)
    interest = rng.random(rows)  # one draw for both steps, so every buyer also visits
    bought = interest < actual.purchase_chance
    order = actual.mean_order * rng.lognormal(-(ORDER_LOG_SD**2) / 2, ORDER_LOG_SD, rows)
    return customers.assign(
        segment=np.where(mailed, "E-Mail", "No E-Mail"),
        visit=(interest < actual.visit_chance).astype(int),
        conversion=bought.astype(int),
        spend=np.round(bought * order, 2),
        true_uplift=np.round(with_email.mean_spend - without.mean_spend, 4),
    )


def _customers(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    history = np.round(np.clip(rng.lognormal(5.05, 0.95, rows), 29.99, 3500), 2)
    months = np.arange(1, 13)
    likelihood = 1 / (months + 5)
    both = rng.random(rows) < np.minimum(history / 2400, 0.5)
    womens = rng.random(rows) < 0.5
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:06d}" for number in range(1, rows + 1)],
            "recency": rng.choice(months, rows, p=likelihood / likelihood.sum()),
            "history_segment": np.array(HISTORY_SEGMENTS)[np.digitize(history, HISTORY_EDGES)],
            "history": history,
            "mens": (both | ~womens).astype(int),
            "womens": (both | womens).astype(int),
            "zip_code": rng.choice(["Suburban", "Urban", "Rural"], rows, p=[0.45, 0.4, 0.15]),
            "newbie": rng.integers(0, 2, rows),
            "channel": np.where(
                rng.random(rows) < np.minimum(history / 2000, 0.4),
                "Multichannel",
                rng.choice(["Web", "Phone"], rows),
            ),
        }
    )


def _behaviour(customers: pd.DataFrame, mailed: bool | np.ndarray) -> Behaviour:
    """The e-mail shows womenswear. It moves recent customers who buy that, is mostly read by
    those who shop online, and annoys lapsed customers. Loyal big spenders are by far the likeliest
    to buy, with it or without it, and it only puts them off a little."""
    recency, womens, newbie = (customers[c].to_numpy() for c in ("recency", "womens", "newbie"))
    wealth = np.log(customers["history"].to_numpy() / 160)
    online = (customers["channel"] != "Phone").to_numpy()
    rural = (customers["zip_code"] == "Rural").to_numpy()
    loyalty = _chance(4 * (wealth - 0.8))
    habit = -0.03 * (recency - 5) + 0.1 * wealth + 1.7 * loyalty - 0.25 * newbie + 0.2 * rural
    warmth = np.exp(-(recency - 1) / 6)
    appeal = -0.9 + 1.5 * warmth + 1.35 * womens + 0.2 * online - 0.2 * (recency >= 10)
    pull = mailed * ((1 - loyalty) * appeal - 0.2 * loyalty)
    purchase_chance = _chance(-4 + habit + pull)
    browsing_chance = _chance(-2.6 + 0.6 * habit + 0.25 * online + 0.7 * pull)
    return Behaviour(
        visit_chance=purchase_chance + (1 - purchase_chance) * browsing_chance,
        purchase_chance=purchase_chance,
        mean_order=132 * np.exp(0.1 * wealth + 0.02 * mailed),
    )


def _chance(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))
