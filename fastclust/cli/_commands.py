"""What each command does."""

from __future__ import annotations

import inspect
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from .._utils.atomic_write import destination, replacing
from .._utils.config import config
from .._utils.progress import Bar
from .._utils.types import Progress
from ..saving import load, save
from ..segmentation import Prediction, Segmentation, report, segment
from ..segmentation._files.formats import STANDARD_STREAM, check_output_name
from ..segmentation._files.reading import ReadOptions, Sheet, read_sheet
from ..segmentation._files.writing import LabelledRows


def run_segment(options: Namespace) -> None:
    """Segment a file, write the outputs that are asked for, and print the steps and profile."""
    outputs = {"--labels": options.labels, "--report": options.report, "--model": options.model}
    _check_outputs([options.file], outputs)
    parameters = inspect.signature(segment).parameters
    choices = {name: value for name, value in vars(options).items() if name in parameters}
    choices["types"] = dict(choices.get("types", ()))
    with _progress() as show:
        sheet = _read(options)
        rows = None
        if options.labels and "by" not in choices:  # This refuses early what the file cannot hold.
            rows = LabelledRows(sheet, options.labels)
        show("preparing", 0)
        choices["decimal"] = sheet.decimal(options.decimal)
        model = segment(sheet.table, **choices).rename(dict(options.rename or ()))
        model.steps_[:0] = sheet.steps
        show("writing", 0)
        if options.labels:
            rows = rows or LabelledRows(sheet.holding(model.rolled_up_), options.labels)
            rows.label(model.labels_, model.profile_.names, model.outliers_)
            model.steps_ += rows.steps
            with replacing(options.labels) as file:
                rows.write(file, _measurements(model, sheet), choices["decimal"])
        if options.model:
            save(model, options.model)
        if options.report:
            name = "standard input" if str(options.file) == STANDARD_STREAM else options.file.name
            with replacing(options.report) as file:
                file.write(report(model, f"Segments of {name}").encode(errors="replace"))
    _print(json.dumps(_summary(model), indent=2) if options.json else str(model))


def run_predict(options: Namespace) -> None:
    """Label a file's rows with a saved model, and write or print them."""
    _check_outputs([options.model, options.file], {"--labels": options.labels})
    model = load(options.model)
    if not isinstance(model, Segmentation):
        raise TypeError(
            f"{options.model} holds a {type(model).__name__}, which does not know how to prepare "
            "raw rows; make a model with fastclust segment --model"
        )
    output = options.labels or (None if options.json else Path(STANDARD_STREAM))
    with _progress():
        sheet = _read(options)
        decimal = sheet.decimal(options.decimal)
        result = model.assess(
            sheet.table, decimal=decimal, as_of=options.as_of, check=options.check
        )
    notes = [] if options.json else [str(result)]
    if output:
        rows = LabelledRows(sheet.holding(result.rolled_up), output)
        rows.label(result.labels, result.names, result.outliers)
        with (
            replacing(options.labels) if options.labels else nullcontext(sys.stdout.buffer) as file
        ):
            rows.write(file, _measurements(model, sheet), decimal)
        notes += map(str, rows.steps)
    for note in notes:  # Standard output is reserved for the rows or the JSON.
        print(note, file=sys.stderr)
    if options.json:
        _print(json.dumps(_findings(result)))


def _measurements(model: Segmentation, sheet: Sheet) -> list[str]:
    """Return the sheet's columns that the model profiles, apart from dates."""
    frame = sheet.table.frame
    used = zip(model._reader.find(frame), model._reader.sources, strict=True)
    described = [name for name in model.profile_.described if name in frame]
    return [name for name, column in used if column.kind != "date"] + described


def _check_outputs(inputs: list[Path], outputs: dict[str, Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace another file."""
    # The shell may have connected standard input to a file.
    inputs = [Path("/dev/stdin") if str(path) == STANDARD_STREAM else path for path in inputs]
    taken = {path: f"the input {path}" for path in inputs}
    for option, path in outputs.items():
        if path is not None:
            target = Path(destination(path))
            for other, owner in taken.items():
                if target == other or (
                    target.exists() and other.exists() and target.samefile(other)
                ):
                    raise ValueError(f"{option} {path} would overwrite {owner}")
            check_output_name(option, path)
            taken[target] = f"the file for {option}"


@contextmanager
def _progress() -> Iterator[Progress]:
    """Show one progress bar for the whole command, if standard error is a terminal."""
    if sys.stderr.isatty():
        with closing(Bar()) as bar, config(progress=bar):
            yield bar
    else:
        yield lambda stage, fraction: None


def _read(options: Namespace) -> Sheet:
    return read_sheet(options.file, ReadOptions(*(vars(options)[n] for n in ReadOptions._fields)))


def _summary(model: Segmentation) -> dict[str, Any]:
    return {
        "rows": len(model.labels_),
        "unassigned": model.profile_.unassigned,
        "columns": model.profile_.columns,
        "described": model.profile_.described,
        "left_out": model.left_out_,
        "importance": model.profile_.importance,
        "stability": model.stability_,
        "natural": model.natural_,
        "verdict": model.verdict_,
        "steps": [step._asdict() for step in model.steps_],
        "segments": model.profile_.to_records(),
    }


def _findings(result: Prediction) -> dict[str, Any]:
    arrays = "labels", "outliers", "shares", "fitted_shares"
    findings = {name: getattr(result, name).tolist() for name in arrays}
    counts = "far", "filled", "unseen", "later"
    findings |= {name: getattr(result, name) for name in ("names", *counts)}
    if result.rolled_up is not None:
        findings["customers"] = list(map(str, result.rolled_up.index))
    return findings


def _print(text: str) -> None:
    """Print text, with an escape for each character that the terminal cannot show."""
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
