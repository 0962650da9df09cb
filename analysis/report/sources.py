"""Filling in the chapters and the slide template, to give the sources that Quarto renders."""

import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import yaml

from analysis.errors import InputError
from analysis.report import numbers, words
from analysis.report.brief.slides import brief_context
from analysis.report.charts.gallery import Gallery
from analysis.report.handout.context import handout_context
from analysis.report.markdown import Markdown, bold, table
from analysis.report.prices import prices_used
from analysis.report.report import Report
from analysis.report.what_if import what_if_labels, what_if_texts

_CONTEXTS: dict[str, Callable[[Report], dict[str, Any]]] = {
    "handout": handout_context,
    "brief": brief_context,
}
_METADATA_BLOCK = re.compile(r"^---\n(?!\n)(.*?)^---$", re.MULTILINE | re.DOTALL)


def fill_in(document: str, report: Report, project: Path, gallery: Gallery) -> str:
    """The Quarto source of `handout` or `brief`, from the templates in `project`."""
    chapters = [f"chapters/{path.name}" for path in sorted(project.glob("chapters/[!_.]*.qmd"))]
    names = _shared_context(report, gallery) | {"chapters": chapters} | _CONTEXTS[document](report)
    try:
        source = environment(project).get_template(f"templates/{document}.qmd").render(names)
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{_place_of(error, project)}: {_cause(error)}. Mend that.") from error
    _check(source, document)
    return source


def environment(project: Path) -> jinja2.Environment:
    """Jinja's usual braces mean something to Quarto and LaTeX, so the tags are angled."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(project, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        autoescape=True,
        finalize=_as_text,
    )


@jinja2.pass_context  # which also stops Jinja from escaping constants as HTML beforehand
def _as_text(_: Any, value: Any) -> Markdown:
    if value is None:
        raise jinja2.TemplateRuntimeError("a value is null for this study, so test for it first")
    return Markdown.escape(value)


def _shared_context(report: Report, gallery: Gallery) -> dict[str, Any]:
    helpers: list[Callable[..., str]] = [
        *(numbers.number, numbers.count, numbers.share, numbers.exact_share),
        *(
            numbers.span,
            numbers.with_span,
            words.capital,
            words.listing,
            words.quoted,
            words.shorten,
        ),
        *(bold, table, gallery.figure, gallery.picture, gallery.typeface),
    ]
    return {
        **report.results,
        **{helper.__name__: helper for helper in helpers},
        "report": report,
        "settings": report.settings,
        "nouns": report.nouns,
        "amounts": report.amounts,
        "prices_used": prices_used(report),
        "what_if_labels": what_if_labels(report),
        "what_if_texts": what_if_texts(report),
    }


def _place_of(error: Exception, project: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.endswith(".qmd")]
    if not ours:
        return str(project)
    return f"{'/'.join(Path(ours[-1].filename).parts[-2:])}, line {ours[-1].lineno}"


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no {error.name}"
    return str(getattr(error, "message", error)).rstrip(".")


def _check(source: str, document: str) -> None:
    """Quarto reads old sources before it asks for new ones, so a broken one would stay stuck."""
    if re.search(r"(?<!{){{<\s*include\s", source):
        raise InputError('In place of {{< include >}}, write <% include "chapters/_name.qmd" %>.')
    for block in _METADATA_BLOCK.findall(source):
        try:
            yaml.compose(block, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise InputError(f"A `---` block of the {document} is not YAML: {error}") from None
