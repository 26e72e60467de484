"""Refit the models behind p_stable and rows_needed, on simulated tables.

With no options, this rewrites the three files pcastab/diagnosis/calibration*.json, which `diagnose`
and `diagnose_matrix` read. Each takes a few minutes.
"""

import argparse
import json
from pathlib import Path

MODELS = ("axes", "rotated", "matrix")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", choices=MODELS, help="only this one (default: all, or with --out, axes)")
    add("--tables", type=int, help="how many to simulate (default: 10000, 3000 and 6000)")
    add("--seed", type=int, help="default: 0")
    add("--out", type=Path, help="another file; needed with --tables or --seed")


def run(args: argparse.Namespace) -> None:
    from pcastab._support import checks
    from pcastab._support.files import has_form, require_ours, write_text
    from pcastab.diagnosis.evidence import FILES
    from pcastab_book.calibration.training import train

    changes = {
        name: checks.whole(f"--{name}", value, least)
        for name, least in (("tables", 500), ("seed", 0))
        if (value := vars(args)[name]) is not None
    }
    if changes and not args.out:
        raise ValueError("Name a file with --out, so that an experiment does not alter `diagnose`.")
    if args.out and not args.out.parent.is_dir():
        raise ValueError(f"There is no folder {args.out.parent}.")
    if args.out:
        require_ours(args.out, has_form(r'(?s)\{\n "tables": \d+,\n "seed": \d+,\n "min_cosine".*'))
    for model in [args.model or "axes"] if args.model or args.out else MODELS:
        file, fitted = args.out or FILES[model], train(model, **changes)
        lines = [f' "{key}": {json.dumps(value)}' for key, value in fitted.items()]
        write_text(file, "{\n" + ",\n".join(lines) + "\n}\n")
        print(f"Wrote {file}")
