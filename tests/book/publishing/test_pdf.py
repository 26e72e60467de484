"""The PDF of a small book, rendered as the real one is."""

import subprocess
import sys

import pytest

from pcastab._support.files import write_text
from pcastab_book.publishing import site

pytestmark = pytest.mark.slow

TOC = """
format: jb-book
root: notebooks/welcome
parts:
  - caption: Part one
    chapters: [{file: notebooks/long}, {file: notebooks/short}, {file: book/downloads}]
"""
PAGES = {
    "notebooks/welcome": "# Hello\n\nSee [the end](short.md) and [files](../book/downloads.md).",
    "notebooks/long": "# A long one\n\n## Limits\n\n" + "We have $x^2$.\n\n" * 70 + "### Deep",
    "notebooks/short": """# A short one

<details class="parameters"><summary>Parameters</summary>

seed = 7

<p><a href="../notebook.ipynb" download>Download the notebook</a></p></details>

<details class="solution"><summary>Solution</summary>

Forty-two.

</details>

[Its own limits](#limits).

## Limits
""",
    "book/downloads": "# Downloads",
}
PRINT = """
import sys, pathlib, pcastab_book.publishing.pdf as pdf
pdf.print_book(pathlib.Path(sys.argv[1]), "notebooks/welcome", pathlib.Path("book.pdf"))
"""


@pytest.fixture(scope="module")
def pdf(tmp_path_factory, browser):
    from pypdf import PdfReader

    src = tmp_path_factory.mktemp("pdf")
    site.lay_out(src, [], {})
    write_text(src / "_toc.yml", TOC)
    for name, text in PAGES.items():
        write_text(src / f"{name}.md", text)
    rendered = site.render(src, "singlehtml", strict=False)
    # A process of its own, because Playwright allows one session a thread.
    subprocess.run([sys.executable, "-c", PRINT, rendered], cwd=src, check=True)
    return PdfReader(src / "book.pdf")


def words(page):
    return " ".join(page.extract_text().split())


def linked_pages(pdf, page):
    links = [link.get_object() for link in pdf.pages[page].get("/Annots", [])]
    places = [pdf.named_destinations[link["/Dest"]] for link in links]
    return [pdf.get_destination_page_number(place) for place in places]


def test_bookmarks_follow_each_chapters_own_headings(pdf):
    def titles(outline):
        return [titles(one) if isinstance(one, list) else one.title for one in outline]

    expected = ["Contents", "Hello", "A long one", ["Limits", ["Deep"]], "A short one", ["Limits"]]
    assert titles(pdf.outline) == expected


def test_the_contents_give_and_link_the_page_on_which_each_chapter_starts(pdf):
    assert "Can I trust" in words(pdf.pages[0])
    assert "Hello 3 Part one A long one 4 A short one 6" in words(pdf.pages[1])
    assert linked_pages(pdf, 1) == [2, 3, 5]
    assert "A short one" in words(pdf.pages[5])


def test_links_stay_in_the_book_and_in_their_chapter(pdf):
    assert linked_pages(pdf, 2) == [5]
    assert linked_pages(pdf, 5) == [5]


def test_folds_are_open_and_downloads_are_gone(pdf):
    text = " ".join(map(words, pdf.pages))
    assert "Forty-two" in text
    assert "seed = 7" in text
    assert "Download" not in text
