"""The usual script: EconML's learners at their defaults, on one half of an e-mail test.

Run as `baseline.py DATA`. It prints the rows per second of the forest's `effect`.
"""

import sys
import time

import pandas as pd
from econml.dml import CausalForestDML
from econml.metalearners import SLearner, TLearner, XLearner
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split

FEATURES = ["recency", "history", "mens", "womens", "zip_code", "newbie", "channel"]


def main() -> None:
    data = pd.read_csv(sys.argv[1])
    x = pd.get_dummies(data[FEATURES], drop_first=True).to_numpy(float)
    mailed, spend = (data.segment == "E-Mail").to_numpy(int), data.spend.to_numpy()
    x, new_x, mailed, _, spend, _ = train_test_split(
        x, mailed, spend, test_size=0.5, random_state=1
    )
    for learner in (
        SLearner(overall_model=HistGradientBoostingRegressor()),
        TLearner(models=HistGradientBoostingRegressor()),
        XLearner(models=HistGradientBoostingRegressor()),
    ):
        learner.fit(spend, mailed, X=x).effect(new_x)
    forest = CausalForestDML(
        model_y=HistGradientBoostingRegressor(),
        model_t=HistGradientBoostingClassifier(),
        discrete_treatment=True,
        n_estimators=1000,
        random_state=1,
    ).fit(spend, mailed, X=x)
    start = time.perf_counter()
    forest.effect(new_x)
    print(len(new_x) / (time.perf_counter() - start))
    forest.effect_interval(new_x, alpha=0.1)


if __name__ == "__main__":
    main()
