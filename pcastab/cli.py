"""The `pcastab` command."""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from pcastab import __version__, commands


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="pcastab", description="Can I trust my principal components?"
    )
    root.add_argument("--version", action="version", version=f"pcastab {__version__}")
    choices = root.add_subparsers(metavar="COMMAND", required=True)
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        if not name.startswith("_"):
            command = import_module(f"pcastab.commands.{name}")
            about = command.__doc__ or ""
            options = choices.add_parser(name, help=about.partition("\n")[0], description=about)
            command.configure(options)
            options.set_defaults(run=command.run)
    return root


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    try:
        args.run(args)
    except (ValueError, OSError) as error:
        print(f"pcastab: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("pcastab: interrupted. Finished work is kept.", file=sys.stderr)
        return 130
    return 0
