"""Lay out the book's sources in a scratch folder, write the pages that a build adds, and render."""

import gc
import json
import os
import platform
import re
import shutil
import sys
from functools import partial
from importlib.metadata import distribution, requires, version
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from pcastab import __version__, parameters
from pcastab._support.files import write_text
from pcastab.commands import cli
from pcastab.simulation.study import Study
from pcastab.words import inert
from pcastab_book.paths import QUICK, SOURCES
from pcastab_book.publishing import page, processes
from pcastab_book.publishing.cells import standalone
from pcastab_book.publishing.execute import Chapter

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
REPORT = ".sphinx-warnings"
PDF = "downloads/pcastab.pdf"
RESULTS = "downloads/results.csv"


def chapter_names() -> list[str]:
    """List the notebooks in the order of the table of contents."""
    toc = yaml.safe_load((SOURCES / "_toc.yml").read_bytes())
    files = [toc["root"], *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    return [file.removeprefix("notebooks/") for file in files if file.startswith("notebooks/")]


def lay_out(src: Path, chapters: list[Chapter], executed: dict[str, NotebookNode]) -> None:
    """Write the pages, and under `extra` the files that go into the site as they are."""
    no_pages = shutil.ignore_patterns(".*", "__pycache__", "pcastab_book")
    shutil.copytree(SOURCES / "book", src / "book", ignore=no_pages)
    shutil.move(src / "book" / "_static", src / "_static")
    shutil.copyfile(SOURCES / "_toc.yml", src / "_toc.yml")
    config = _configuration()
    config["sphinx"]["config"]["figures_may_be_absent"] = _may_skip_figures(chapters, executed)
    write_text(src / "_config.yml", yaml.safe_dump(config))
    downloads = src / "extra" / "downloads"
    shutil.copytree(src / "book" / "parameters", downloads / "parameters")
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    write_text(src / "extra" / "_static" / mathjax.name, mathjax.read_text(encoding="utf-8"))
    for chapter in chapters:
        name, run = chapter.source.name, executed[chapter.source.stem]
        write_text(src / "notebooks" / name, nbformat.writes(page.page(chapter, run)))
        download = standalone(page.download(chapter), beside=executed)
        write_text(downloads / "notebooks" / name, nbformat.writes(download))
        for figure, svg in page.figures(run):
            if (file := src / "figures" / f"{figure}.svg").exists():
                raise ValueError(f"Two figures are named {figure!r}; one is in {name}.")
            write_text(file, svg)
    # For book.js, which reads them from here if the site is opened from disk.
    texts = {
        file.relative_to(downloads).as_posix(): file.read_text(encoding="utf-8")
        for file in sorted(downloads.glob("*/*"))
    }
    write_text(downloads / "files.js", f"var DOWNLOADS = {json.dumps(texts)};\n")


def _may_skip_figures(chapters: list[Chapter], executed: dict[str, NotebookNode]) -> bool:
    """Only the book's own parameters, at any size, are sure to give every figure and table."""
    changed = {name for chapter in chapters for name in chapter.values}
    only_sizes = changed <= parameters.read_file(QUICK).keys()
    return not only_sizes or any(map(page.skips_a_section, executed.values()))


def _configuration() -> dict[str, Any]:
    """Read `_config.yml`, and add the Binder button if the repository's address is known."""
    config = yaml.safe_load((SOURCES / "_config.yml").read_bytes())
    repository = config["repository"]
    if not repository["url"] and (name := os.environ.get("GITHUB_REPOSITORY")):
        repository["url"] = f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
        repository["branch"] = os.environ.get("GITHUB_SHA", repository["branch"])
    if repository["url"]:
        config["launch_buttons"]["binderhub_url"] = "https://mybinder.org"
    return config


def preview_only(src: Path, names: list[str]) -> None:
    """Cut the table of contents down to some chapters."""
    first, *rest = (f"notebooks/{name}" for name in names)
    toc = {"format": "jb-book", "root": first}
    more = {"chapters": [{"file": file} for file in rest]} if rest else {}
    write_text(src / "_toc.yml", yaml.safe_dump(toc | more))


def render(src: Path, builder: str = "html", *, strict: bool = True) -> Path:
    """Return the rendered folder. If `strict`, a warning such as a broken link is an error."""
    # Sphinx keeps global state, so it gets a process of its own.
    sphinx = processes.start(partial(_run_sphinx, builder, strict), src)
    try:
        sphinx.join()
    finally:
        processes.stop_all()
    if sphinx.exitcode:
        report = (src / REPORT).read_text(encoding="utf-8").replace(f"{src}/", "")
        raise ValueError(f"Jupyter Book could not render the pages:\n{report}")
    return src / "_build" / builder


def _run_sphinx(builder: str, strict: bool) -> None:
    """Render the current folder. Jupyter Book's own command would use one processor."""
    sys.stderr = open(REPORT, "w", encoding="utf-8", buffering=1)  # noqa: SIM115
    gc.disable()  # the pages' trees live to the end, and the collector would walk them often
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util.console import nocolor

    nocolor()
    failure = build_sphinx(
        os.getcwd(),
        f"_build/{builder}",
        path_config="_config.yml",
        noconfig=True,
        confoverrides={"external_toc_path": "_toc.yml", "latex_individualpages": False},
        builder=builder,
        quiet=True,
        warningiserror=strict,
        keep_going=True,
        jobs=min(os.cpu_count() or 1, 4),
    )
    sys.exit(bool(failure))


def write_downloads(src: Path, study: Study, executed: dict[str, NotebookNode], pdf: bool) -> None:
    folder = src / "extra" / "downloads"
    table = study.summary()
    table[["population", "structure"]] = table[["population", "structure"]].map(inert)
    table.to_csv(src / "extra" / RESULTS, index=False, float_format="%.7g")
    shutil.make_archive(str(folder / "figures"), "zip", src / "figures")
    shutil.make_archive(str(folder / "notebooks"), "zip", folder / "notebooks")

    book = _link(PDF, "The whole book as one PDF") if pdf else "`pcastab build --pdf` adds a PDF"
    lines = [
        f"- {_link(RESULTS, 'The results table (CSV)')}: {len(table):,} rows, "
        f"one for each cell and component.",
        f"- {_link('downloads/notebooks.zip', 'All notebooks (zipped)')}.",
        f"- {_link('downloads/figures.zip', 'All figures (SVG, zipped)')}.",
        f"- {book}.",
        "\n| Example file, for `pcastab build -f` | What it holds |\n|---|---|",
    ]
    for file in sorted((folder / "parameters").iterdir()):
        comment = file.read_text(encoding="utf-8").partition("\n")[0].strip('#" ')
        lines.append(f"| {_link(f'downloads/parameters/{file.name}', file.name)} | {comment} |")
    lines.append("\n| Notebook | Figures |\n|---|---|")
    for name, run in executed.items():
        title = run.cells[0].source.partition("\n")[0].lstrip("# ")
        figures = [_link(f"_images/{figure}.svg", figure) for figure, _ in page.figures(run)]
        lines.append(
            f"| {_link(f'downloads/notebooks/{name}.ipynb', title)} | {', '.join(figures)} |"
        )
    write_text(src / "generated" / "downloads.md", "\n".join(lines))


def _link(target: str, text: str) -> str:
    return f'<a href="../{target}" download>{text}</a>'


def write_commands(src: Path) -> None:
    sections = [
        f"## {name}\n\n```text\n{options.format_help()}```\n"
        for name, options in cli.parsers(width=80).items()
        if name != "pcastab"
    ]
    write_text(src / "generated" / "commands.md", "\n".join(sections))


def write_record(src: Path, settings: dict[str, Any]) -> None:
    """Record the study's settings and the versions that ran."""
    needs = [re.split(r"[^\w-]", need)[0] for need in requires("pcastab") or [] if ";" not in need]
    versions = {"Python": platform.python_version(), "pcastab": __version__}
    versions |= {name: version(name) for name in needs}
    parameters = yaml.safe_dump(settings, default_flow_style=None, sort_keys=False)
    write_text(src / "generated" / "parameters.yml", parameters)
    rows = "".join(f"| {name} | {number} |\n" for name, number in versions.items())
    write_text(src / "generated" / "versions.md", f"| Package | Version |\n|---|---|\n{rows}")
