import json
from pathlib import Path

import pandas as pd
import pytest

from analysis.simulation.default_study import write_default_study
from analysis.simulation.email import email_experiment

COMMITTED = Path(__file__).parents[2] / "data" / "synthetic"


def test_committed_files_are_the_simulators_output(tmp_path):
    write_default_study(tmp_path)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "email_experiment.csv"),
        pd.read_csv(COMMITTED / "email_experiment.csv"),
    )
    assert json.loads((tmp_path / "truth.json").read_text()) == json.loads(
        (COMMITTED / "truth.json").read_text()
    )


def test_default_study_is_a_hard_but_worthwhile_campaign():
    study = pd.read_csv(COMMITTED / "email_experiment.csv")
    assert len(study) == study["customer_id"].nunique() == 20_000
    assert (study["segment"] == "E-Mail").mean() == 0.5
    assert 0.02 < study["conversion"].mean() < 0.05
    assert study.loc[study["spend"] > 0, "spend"].skew() > 1
    assert (study["visit"] >= study["conversion"]).all()
    assert study["true_uplift"].mean() == pytest.approx(2.85, abs=0.15)
    assert study["true_uplift"].std() == pytest.approx(4.30, abs=0.2)
    assert (study["true_uplift"] < 0).mean() > 0.1
    assert (0.35 * study["true_uplift"] > 0.5).mean() == pytest.approx(0.5, abs=0.05)


def test_true_uplift_is_the_effect_on_spend_at_every_level():
    study = email_experiment(400_000, seed=2)
    for _, group in study.groupby(pd.qcut(study["true_uplift"], 4)):
        spend = group.groupby("segment")["spend"]
        difference = spend.mean()["E-Mail"] - spend.mean()["No E-Mail"]
        se = (spend.sem() ** 2).sum() ** 0.5
        assert difference == pytest.approx(group["true_uplift"].mean(), abs=3 * se)


def test_the_likeliest_buyers_are_not_the_ones_to_mail():
    study = pd.read_csv(COMMITTED / "email_experiment.csv")
    loyal = study["history"] > 600
    assert study.loc[loyal, "conversion"].mean() > 2 * study.loc[~loyal, "conversion"].mean()
    assert study.loc[loyal, "true_uplift"].mean() < 0
