"""The grammar of the command line."""

from __future__ import annotations

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from pathlib import Path
from typing import NoReturn

from .._version import __version__
from ..segmentation._choosing.methods import METHODS
from ..segmentation._encoding.recipe import FILLS, SCALES
from ..segmentation._reading.given_types import TYPES
from ._run import add_run_arguments


class Parser(ArgumentParser):
    """A parser that reports a bad command line in one line, without the usage."""

    def error(self, message: str) -> NoReturn:
        if message.endswith("required: FILE"):  # An option that takes several names swallows it.
            message += ", before any options"
        self.exit(2, f"fastclust: {message} (see {self.prog} --help)\n")


def parser() -> Parser:
    """Build the parser for all the commands."""
    top = Parser(prog="fastclust", description="Sort the rows of a table into named segments.")
    top.add_argument("--version", action="version", version=f"fastclust {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    segment = commands.add_parser("segment", help="find segments, and print the steps and profile")
    segment.usage = "%(prog)s FILE [OPTION ...]"
    _add_files(segment, "write the rows with their segments, as .csv, .tsv, .xlsx or .parquet")
    segment.add_argument("--report", type=Path, metavar="OUT", help="write a page of HTML")
    segment.add_argument("--model", type=Path, metavar="OUT", help="save the model, for predict")
    segment.add_argument(
        "--rename", type=pair, nargs="+", action="extend", metavar="N=NAME", help="name segment N"
    )
    _add_choices(segment)

    predict = commands.add_parser("predict", help="label new rows with a saved model")
    predict.usage = "%(prog)s MODEL FILE [OPTION ...]"
    predict.add_argument("model", type=Path, metavar="MODEL", help="a file from segment --model")
    _add_files(predict, "write the labelled rows here, not to standard output")
    summary = "accept a column that is empty, on another scale or in another currency"
    predict.add_argument("--no-check", dest="check", action="store_false", help=summary)

    summary = "run a Python program, with SciPy's and scikit-learn's clustering done by fastclust"
    add_run_arguments(commands.add_parser("run", help=summary))
    return top


def _add_files(command: ArgumentParser, labels: str) -> None:
    formats = "CSV or TSV (also compressed), a workbook, .parquet or .npy; - for standard input"
    command.add_argument("file", type=Path, metavar="FILE", help=formats)
    command.add_argument("--labels", type=Path, metavar="OUT", help=labels)
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    summary = "count the age of dates from this day; default: the latest in the fitted table"
    command.add_argument("--as-of", metavar="YYYY-MM-DD", help=summary)
    add = command.add_argument_group("reading text files and workbooks").add_argument
    add("--encoding", default="utf-8-sig", help="default: UTF-8")
    add("--separator", type=character, metavar="CHAR", help="default: tab, ';', '|', ',' or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','; default: as cells show")
    add("--header", type=row, metavar="ROW", help="the row of column names, or 0 for none")
    add("--quotes", action=BooleanOptionalAction, help="quotes always enclose cells, or never do")
    add("--sheet", metavar="NAME", help="the sheet to read; default: the only one with numbers")


def _add_choices(command: ArgumentParser) -> None:
    """Add the options of `segment`. One that is not given is omitted, so its default applies."""
    add = command.add_argument_group("preparing", argument_default=SUPPRESS).add_argument
    add("--columns", nargs="+", action="extend", metavar="NAME", help="use just these columns")
    add("--exclude", nargs="+", action="extend", metavar="NAME", help="leave these columns out")
    add("--describe", nargs="+", action="extend", metavar="NAME", help="profile, but do not use")
    summary = f"override a guess with {', '.join(TYPES)}, or answers in order: size=S,M,L"
    add("--types", type=typed, nargs="+", action="extend", metavar="NAME=TYPE", help=summary)
    add("--by", metavar="NAME", help="roll transactions up to a row for each value of this column")
    add("--missing", nargs="+", action="extend", metavar="WORD", help="cells that mean no value")
    add("--fill", type=filler, help="for gaps: median (the default), mean, refuse or a number")
    add("--skew", action=BooleanOptionalAction, help="put long tails on a logarithmic scale")
    add("--skewed", nargs="+", dest="skew", metavar="NAME", help="do so for just these columns")
    add("--outliers", action=BooleanOptionalAction, help="keep outliers from shaping segments")
    add("--scale", choices=SCALES, help="default: zscore; rows and none turn off skew and outliers")

    add = command.add_argument_group("clustering", argument_default=SUPPRESS).add_argument
    add("--method", choices=METHODS, metavar="NAME", help=f"{', '.join(METHODS)}; default: auto")
    add("-k", "--k", type=counts, help="the number of segments, or a range such as 4-7")
    add("--threshold", type=float, metavar="X", help="cut the tree at this height; DBSCAN's eps")
    add("--max-k", type=int, metavar="K", help="the largest k to try; default: 10")
    add("--min-share", type=float, metavar="X", help="of a segment that counts; default: 0.02")
    add("--min-samples", type=int, metavar="N", help="for DBSCAN and HDBSCAN")
    add("--sample-size", type=int, metavar="N", help="for silhouettes and the tree; default: 10000")
    add("--random-state", type=int, metavar="SEED", help="default: 0")


def character(text: str) -> str:
    """Parse the value of --separator."""
    if text in ("tab", r"\t"):
        return "\t"
    if len(text) != 1:
        raise ArgumentTypeError(f"must be one character or 'tab', not {text!r}")
    return text


def row(text: str) -> int:
    """Parse the value of --header."""
    if int(text) < 0:
        raise ArgumentTypeError(f"must be 0 or more, not {text}")
    return int(text)


def filler(text: str) -> str | float:
    """Parse the value of --fill."""
    try:
        return text if text in FILLS else float(text)
    except ValueError:
        raise ArgumentTypeError(f"must be {', '.join(FILLS)} or a number, not {text!r}") from None


def counts(text: str) -> int | range:
    """Parse the value of -k."""
    if not (found := re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", text)):
        raise ArgumentTypeError(f"must be a number, or a range such as 4-7, not {text!r}")
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(text)


def pair(text: str) -> tuple[str, str]:
    """Parse a value of --rename."""
    name, sign, value = text.partition("=")
    if not sign:
        raise ArgumentTypeError(f"must have two parts joined by '=', not {text!r}")
    return name, value


def typed(text: str) -> tuple[str, str | list[str]]:
    """Parse a value of --types."""
    name, value = pair(text)
    return name, value.split(",") if "," in value else value
