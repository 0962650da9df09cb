import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "analysis"
BASE = {"errors", "arrays", "files", "outputs", "terminal", "study", "study_file", "study_values"}
LAYERS = [
    *("stats", "simulation", "inputs", "checks", "fitting", "evaluation", "policy", "results"),
    *("sending", "report", "running", "pipeline", "rendering", "starting", "api", "cli"),
]


def imported_layers(layer):
    found = set()
    for source in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{source} has a relative import"
                found |= {f"{node.module}.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
    return {name.split(".")[1] for name in found if name.startswith("analysis.")}


def test_every_module_has_a_layer():
    present = {path.stem for path in [*PACKAGE.glob("*.py"), *PACKAGE.glob("[a-z]*/")]}
    assert present - {"__init__"} == BASE | set(LAYERS)


@pytest.mark.parametrize("layer", [*sorted(BASE), *LAYERS])
def test_imports_flow_one_way(layer):
    above = LAYERS[: LAYERS.index(layer) + 1] if layer in LAYERS else []
    assert imported_layers(layer) <= BASE | set(above)


def test_the_report_reads_only_json():
    assert imported_layers("report") <= BASE | {"report"}
