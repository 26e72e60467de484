"""Put a rendered site in place of the last one, and leave everyone else's files alone."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from pcastab._support.files import replacing, write_text

MANIFEST = ".pcastab-files"


def publish(rendered: Path, site: Path) -> None:
    """Copy a site. `MANIFEST` lists the files that builds wrote, and so may replace or delete."""
    manifest = site / MANIFEST
    ours = set(manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else [])
    new = _files(rendered)
    present = _files(site)
    if foreign := sorted(new & (present - ours)):
        raise ValueError(
            f"{site / foreign[0]} was not written by pcastab, and the site has a file of that "
            f"name. Move it, or choose another --out."
        )
    write_text(manifest, "\n".join(sorted(ours | new)))
    # Every copy is made before any takes its place, so a full disk leaves the last site whole.
    with ExitStack() as drafts:
        for name in new:
            shutil.copyfile(rendered / name, drafts.enter_context(replacing(site / name)))
    for name in (ours & present) - new:
        (site / name).unlink()
    write_text(manifest, "\n".join(sorted(new)))


def _files(folder: Path) -> set[str]:
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
