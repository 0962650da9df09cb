"""Writing the sources that Quarto renders, from the results."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from analysis.files import atomic
from analysis.rendering.project import GENERATED
from analysis.report.charts.gallery import Gallery
from analysis.report.report import Report
from analysis.report.sources import fill_in


def generate(report: Report, project: Path, sources: Iterable[str] = ("handout", "brief")) -> None:
    """Replace the project's generated folder."""
    folder = project / GENERATED
    shutil.rmtree(folder, ignore_errors=True)
    gallery = Gallery(folder, user_cache_path("uplift-brief") / "charts")
    gallery.prune()
    for name in sources:
        source = fill_in(name, report, project, gallery)
        with atomic(folder / f"{name}.qmd") as draft:
            draft.write_text(source, encoding="utf-8")
