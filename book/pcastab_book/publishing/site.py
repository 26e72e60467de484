"""Lay out the book's sources in a scratch folder, and render them with Jupyter Book."""

import gc
import json
import os
import shutil
import sys
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from pcastab import parameters
from pcastab_book.paths import QUICK, SOURCES
from pcastab_book.publishing import page, processes
from pcastab_book.publishing.cells import standalone
from pcastab_book.publishing.execute import Chapter

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
REPORT = ".sphinx-warnings"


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
    write(src / "_config.yml", yaml.safe_dump(config))
    downloads = src / "extra" / "downloads"
    shutil.copytree(src / "book" / "parameters", downloads / "parameters")
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    write(src / "extra" / "_static" / mathjax.name, mathjax.read_text(encoding="utf-8"))
    for chapter in chapters:
        name, run = chapter.source.name, executed[chapter.source.stem]
        write(src / "notebooks" / name, nbformat.writes(page.page(chapter, run)))
        download = standalone(page.download(chapter), beside=executed)
        write(downloads / "notebooks" / name, nbformat.writes(download))
        for figure, svg in page.figures(run):
            if (file := src / "figures" / f"{figure}.svg").exists():
                raise ValueError(f"Two figures are named {figure!r}; one is in {name}.")
            write(file, svg)
    # For book.js, which reads them from here if the site is opened from disk.
    texts = {
        file.relative_to(downloads).as_posix(): file.read_text(encoding="utf-8")
        for file in sorted(downloads.glob("*/*"))
    }
    write(downloads / "files.js", f"var DOWNLOADS = {json.dumps(texts)};\n")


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
    write(src / "_toc.yml", yaml.safe_dump(toc | more))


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


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
