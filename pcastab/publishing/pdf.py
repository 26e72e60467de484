"""Print the one-page rendering of the book."""

from pathlib import Path

from pcastab.publishing.chromium import chromium

FOOTER = (
    '<p style="width:100%;text-align:center;font-size:9px"><span class="pageNumber"></span></p>'
)
MARGINS = {"top": "18mm", "bottom": "20mm", "left": "18mm", "right": "18mm"}


def print_book(rendered: Path, root: str, target: Path) -> None:
    # Sphinx writes the page in the root document's folder, with links that suit the site's root.
    book = (rendered / f"{root}.html").replace(rendered / "book.html")
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        page.goto(book.as_uri())
        page.evaluate("MathJax.startup.promise")
        page.evaluate(Path(__file__).with_name("pdf.js").read_text(encoding="utf-8"))
        page.pdf(
            path=target,
            format="A4",
            margin=MARGINS,  # type: ignore[arg-type]
            print_background=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template=FOOTER,
            outline=True,
            tagged=True,
        )
