"""Race gbcore against LightGBM and XGBoost, and print the results as Markdown tables."""

import argparse
import csv
import platform
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmarks import scale
from benchmarks.data import as_dataset, read_fashion, read_table
from benchmarks.plain import plain_fit
from benchmarks.race import Row, race, split
from benchmarks.report import markdown
from gbcore.teaching import datasets
from gbcore.teaching.datasets import Dataset

PLAIN = "A plain fit: held-out log loss, and seconds"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python run.py bench", description=__doc__)
    add = parser.add_argument
    add("csv", nargs="*", type=Path, help="files to race on, instead of the book's own data")
    add("--label", help="the label's column (default: the last)")
    add("--drop", action="append", default=[], help="a column to leave out; * is a wildcard")
    add("--fashion", type=Path, metavar="DIR", help="add Fashion-MNIST, from its four .gz files")
    add("--threads", type=int, nargs="+", default=[1, 2], help="thread counts (default: 1 2)")
    add("--seed", type=int, default=0, help="the seed of the splits (default: 0)")
    add("--only", choices=["plain", "race"], help="measure only the plain fit, or only the race")
    add("--scale", action="store_true", help="measure time and memory on large data instead")
    return parser


class Problem(NamedTuple):
    """A table as the user has it, and as arrays, split if there is to be a race."""

    X: pd.DataFrame
    labels: Any
    parts: tuple[Dataset, Dataset] | None


def _problems(options: argparse.Namespace) -> dict[str, Problem]:
    """Everything is read first, so that a bad file stops the run before it has taken any time."""

    def parts(data: Dataset) -> tuple[Dataset, Dataset] | None:
        return None if options.only == "plain" else split(data, options.seed)

    own = {} if options.csv else {"letter": datasets.letter(), "digits": datasets.digits()}
    if options.fashion:
        own["Fashion-MNIST"] = read_fashion(options.fashion, 6000)
    problems = {
        name: Problem(pd.DataFrame(data.X), data.y, parts(data)) for name, data in own.items()
    }
    for path in options.csv:
        name = path.name.partition(".")[0]
        try:
            table = read_table(path, options.label, options.drop)
            problem = Problem(*table, parts(as_dataset(*table)))
        except (OSError, ValueError, csv.Error) as error:
            sys.exit(f"{path}: {error}")
        problems[str(path) if name in problems else name] = problem
    return problems


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.fashion and not list(options.fashion.glob("train-images*")):
        parser.error(f"{options.fashion} does not hold Fashion-MNIST's .gz files")
    tables: dict[str, dict[str, Row]] = defaultdict(dict)
    if options.scale:
        for name, data in scale.problems(options.fashion):
            print(f"Fitting {name}", file=sys.stderr)
            tables["A plain fit on large data"][name] = scale.measure(data)
    else:
        for name, (X, labels, parts) in _problems(options).items():
            shape = f"{len(X):,} rows, {X.shape[1]} features"
            print(f"Racing on {name}: {shape}, {len(set(labels))} classes", file=sys.stderr)
            rows = {} if options.only == "race" else {PLAIN: plain_fit(X, labels, options.seed)}
            rows |= race(*parts, options.threads) if parts else {}
            for title, row in rows.items():
                tables[title][name] = row
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "lightgbm", "xgboost"))
    print(f"Python {platform.python_version()}, {packages}\n")
    print(*(markdown(title, rows) for title, rows in tables.items()), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
