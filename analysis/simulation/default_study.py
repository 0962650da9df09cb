"""The files behind the default study: the simulated test and a summary of its truth."""

import json
from pathlib import Path

import pandas as pd

from analysis.files import atomic
from analysis.simulation.email import ORDER_LOG_SD, SHARE_MAILED, email_experiment

ROWS, SEED = 20_000, 1
MARGIN, COST = 0.35, 0.50


def write_default_study(folder: Path) -> None:
    experiment = email_experiment(ROWS, SEED)
    with atomic(folder / "email_experiment.csv") as draft:
        experiment.to_csv(draft, index=False, lineterminator="\n")
    with atomic(folder / "truth.json") as draft:
        draft.write_text(json.dumps(_truth(experiment), indent=2) + "\n", newline="\n")


def _truth(experiment: pd.DataFrame) -> dict[str, object]:
    uplift = experiment["true_uplift"]
    profit = MARGIN * uplift - COST
    figures = {
        "mean_uplift": uplift.mean(),
        "sd_uplift": uplift.std(),
        "share_put_off": (uplift < 0).mean(),
        "share_worth_mailing": (profit > 0).mean(),
        "profit_everyone": profit.mean(),
        "profit_best_list": profit.clip(lower=0).mean(),
    }
    return {
        "simulator": {
            "rows": ROWS,
            "seed": SEED,
            "share_mailed": SHARE_MAILED,
            "order_log_sd": ORDER_LOG_SD,
        },
        "margin": MARGIN,
        "cost": COST,
        **{name: round(float(figure), 4) for name, figure in figures.items()},
    }
