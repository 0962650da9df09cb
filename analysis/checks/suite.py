"""Check an experiment before believing it."""

from analysis.checks.balance import check_balance
from analysis.checks.draws import Draws
from analysis.checks.finding import Finding
from analysis.checks.leaks import check_leaks
from analysis.checks.rows import check_rows, check_split
from analysis.checks.size import check_size, refuse_too_little
from analysis.inputs.experiment import Experiment
from analysis.study import Study


def run_checks(experiment: Experiment, study: Study) -> list[Finding]:
    """Every check's finding. Raises InputError for whatever would make the answer wrong."""
    refuse_too_little(experiment, study)
    findings = [check_split(experiment, study)]
    if experiment.features:
        draws = Draws.of(experiment)
        leaks = check_leaks(experiment, draws)  # First, because a leak is also an imbalance.
        findings += [check_balance(experiment, draws, study), leaks]
    return [*findings, check_size(experiment, study), check_rows(experiment)]
