"""How the entries of `references.bib` are written out, on the site and in a notebook."""

from functools import cache
from typing import Any

from pybtex.backends import plaintext
from pybtex.database import Entry, parse_file
from pybtex.style.formatting import plain, unsrt
from pybtex.style.template import Node, field, join, names, optional, sentence, tag

from pcastab_book.paths import SOURCES


class AuthorYear(plain.Style):
    """Entries of every type as "Horn, J. L. (1965). Title. Journal, 30, 179–185.", by author."""

    default_name_style = "lastfirst"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"abbreviate_names": True})

    def template(self, entry: Entry) -> Node:
        authors = names("author", sep=", ", sep2=" and ", last_sep=" and ")
        part_of_a_whole = "journal" in entry.fields or "booktitle" in entry.fields
        title = field("title") if part_of_a_whole else tag("em")[field("title")]
        return join(sep=" ")[
            join[authors, " (", field("year"), ")."],
            sentence[title],
            sentence[
                optional[tag("em")[field("journal")]],
                optional["In ", tag("em")[field("booktitle")]],
                optional[field("edition"), " edition"],
                optional[field("volume"), optional["(", field("number"), ")"]],
                optional[unsrt.pages],
                optional[field("publisher")],
                optional[field("institution")],
            ],
            sentence[optional[field("note")]],
            self.format_web_refs(entry),
        ]

    get_article_template = get_book_template = get_misc_template = template
    get_incollection_template = get_inproceedings_template = get_techreport_template = template


@cache
def works() -> dict[str, str]:
    """Return each entry as plain text, by its key and in order of author."""
    entries = parse_file(SOURCES / "book" / "references.bib", encoding="utf-8").entries
    formatted = AuthorYear().format_entries(entries.values())
    return {entry.key: entry.text.render(plaintext.Backend()) for entry in formatted}
