"""Rendering in a scratch project, which leaves nothing beside the study."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from analysis.errors import InputError
from analysis.rendering.generating import generate
from analysis.rendering.project import copy_templates, originals
from analysis.rendering.public import load_report
from analysis.rendering.publishing import publish
from analysis.rendering.quarto import quarto_command


def render_apart(out: Path, home: Path | None) -> list[Path]:
    with tempfile.TemporaryDirectory(prefix="uplift-brief-") as scratch:
        project = Path(scratch)
        report = load_report(out, home)
        print("Rendering the handout and the brief", file=sys.stderr)
        copy_templates(home, project)
        generate(report, project)
        run_quarto(project)
        return publish(project, out)


def run_quarto(project: Path, *options: str) -> None:
    """Render sources that are already generated, so without the project's scripts."""
    settings = yaml.safe_load((originals() / "_quarto.yml").read_bytes())
    del settings["project"]["pre-render"], settings["project"]["post-render"]
    (project / "_quarto.yml").write_text(yaml.safe_dump(settings))
    quarto, environment = quarto_command()
    done = subprocess.run(
        [quarto, "render", *options],
        cwd=project,
        env=environment | {"NO_COLOR": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        log = re.split("(?i)stack trace", done.stdout)[0].strip().splitlines()
        raise InputError("\n".join(["Quarto could not render the documents:", *log[-15:]]))
    for line in done.stdout.splitlines():
        if "warn" in line.lower():
            print(line, file=sys.stderr)
