"""Delete the cached replicates that this version of pcastab cannot use.

Saved study files, and whatever else is in the cache folder, are left alone.
"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path


def configure(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("cache", nargs="?", type=Path, metavar="FOLDER", help="default: PCASTAB_CACHE or yours")
    option("--all", action="store_true", help="delete the usable replicates too")
    option("--dry-run", action="store_true", help="only say what would be deleted")


def run(args: Namespace) -> None:
    from pcastab._support.files import cache_folder
    from pcastab.simulation.settings import gigabytes
    from pcastab.simulation.store import ENGINE_FOLDERS, engine_folder

    cache = args.cache or cache_folder()
    if not (folders := sorted(cache.absolute().glob(ENGINE_FOLDERS))):
        print(f"There are no replicates in {cache}.")
    for folder in folders:
        if folder.is_symlink():
            print(f"Kept {folder}, which is a link.")
            continue
        usable = folder == engine_folder(cache)
        size = gigabytes(sum(file.stat().st_size for file in folder.rglob("*.f32")))
        what = f"{size} of {'usable' if usable else 'outdated'} replicates in {folder}"
        if usable and not args.all:
            print(f"Kept {what}. --all deletes them too.")
        elif args.dry_run:
            print(f"Would delete {what}.")
        else:
            shutil.rmtree(folder)
            print(f"Deleted {what}.")
