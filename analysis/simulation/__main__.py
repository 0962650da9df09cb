"""`python -m analysis.simulation` rewrites the default study's data in data/synthetic."""

from pathlib import Path

from analysis.simulation.default_study import write_default_study

write_default_study(Path("data/synthetic"))
