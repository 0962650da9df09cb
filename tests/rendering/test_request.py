"""Every way of giving Quarto a margin or a cost is honoured or refused."""

import pytest

from analysis.errors import InputError
from analysis.rendering.request import read_request


def read(folder, command):
    return read_request(["render", *command.split()], folder, folder)


@pytest.mark.parametrize(
    "command",
    [
        "-P margin:30% -P cost:0.25",
        "-P margin=30% -P cost=0.25",
        "--execute-param margin:30% --execute-param=cost=0.25",
        "-Pmargin:30% --quiet -M toc:false -P cost:9 -P cost:0.25",
    ],
)
def test_parameters_are_honoured(tmp_path, command):
    assert read(tmp_path, command).changes == {"margin": "30%", "cost": "0.25"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("-M margin:0.3", "`margin` in -M"),
        ("--metadata=cost=1", "`cost` in -M"),
        ("-M params.margin:0.3", "`params.margin` in -M"),
        ("-V cost=1", "`cost` in -M or -V"),
        ("--execute-params prices.yml", "--execute-params is not read"),
        ("--metadata-file prices.yml", "`margin` in prices.yml"),
        ("-P margn:0.3", "Did you mean 'margin'"),
        ("-P outcome:visit", "cannot set 'outcome'"),
        ("-P margin:", "has no value"),
        ("--output-dir elsewhere", "uplift-brief render --out"),
        ("--to docx", "There is no docx document"),
    ],
)
def test_other_ways_are_refused(tmp_path, command, message):
    (tmp_path / "prices.yml").write_text("margin: 0.3")
    with pytest.raises(InputError, match=message):
        read(tmp_path, command)


def test_prices_in_a_profile_are_refused_but_page_margins_are_not(tmp_path):
    (tmp_path / "_quarto.yml").write_text("format: {typst: {margin: {x: 1cm}}}")
    assert read(tmp_path, "").changes == {}
    (tmp_path / "_quarto-cheap.yml").write_text("params: {cost: 0.1}")
    with pytest.raises(InputError, match="`params` in _quarto-cheap"):
        read(tmp_path, "--profile cheap")


def test_one_format_renders_only_the_document_that_has_it(tmp_path):
    assert read(tmp_path, "--to html").sources == ("handout",)
    assert read(tmp_path, "-t pptx").sources == ("brief",)
