"""Run by an interpreter that has CausalML. Reads train.csv and new.csv, writes uplift.csv."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from causalml.inference.meta import BaseRRegressor
from xgboost import XGBRegressor

folder = Path(sys.argv[1])
train, new = pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "new.csv")
learner = BaseRRegressor(XGBRegressor(max_depth=3, learning_rate=0.1, n_jobs=1), random_state=1)
share = np.full(len(train), train["arm"].mean())
x, arm, y = (train[columns].to_numpy() for columns in (new.columns, "arm", "y"))
learner.fit(x, treatment=arm, y=y, p=share)
uplift = learner.predict(new.to_numpy())[:, 0]
pd.DataFrame({"uplift": uplift}).to_csv(folder / "uplift.csv", index=False)
