"""What each command does."""

from __future__ import annotations

import inspect
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .._atomic import destination, replacing
from .._config import config
from .._progress import Bar
from .._typing import Array, Progress
from ..saving import load, save
from ..segmentation import Segmentation, report, segment
from ..segmentation._reading import Sheet, read_sheet
from ..segmentation._writing import label_columns, write_labelled


def run_segment(options: Namespace) -> None:
    outputs = {"--labels": options.labels, "--report": options.report, "--model": options.model}
    _check_outputs([options.file], outputs)
    parameters = inspect.signature(segment).parameters
    choices = {name: value for name, value in vars(options).items() if name in parameters}
    with _progress() as show:
        sheet = _read(options)
        show("preparing", 0)
        choices["decimal"] = sheet.decimal(options.decimal)
        model = segment(sheet.table, **choices)
        model.steps_[:0] = sheet.steps
        show("writing", 0)
        if options.model:
            save(model, options.model)
        if options.labels:
            added = label_columns(model.labels_, model.profile_.names)
            _write_labels(options.labels, sheet, added | {"outlier": model.outliers_})
        if options.report:
            with replacing(options.report) as file:
                page = report(model, f"Segments of {options.file.name}")
                file.write(page.encode(errors="replace"))
    _print(json.dumps(_summary(model), indent=2) if options.json else str(model))


def run_predict(options: Namespace) -> None:
    _check_outputs([options.model, options.file], {"--labels": options.labels})
    model = load(options.model)
    if not isinstance(model, Segmentation):
        raise TypeError(
            f"{options.model} holds a {type(model).__name__}, which does not know how to prepare "
            "raw rows; make a model with fastclust segment --model"
        )
    with _progress():
        sheet = _read(options)
        labels = model.predict(sheet.table, decimal=sheet.decimal(options.decimal))
    added = label_columns(labels, model.profile_.names)
    if options.labels:
        _write_labels(options.labels, sheet, added)
    if options.json:
        _print(json.dumps({"labels": labels.tolist(), "names": model.profile_.names}))
    elif not options.labels:
        write_labelled(sys.stdout.buffer, sheet.table, added, sheet.separator)


def _check_outputs(inputs: list[Path], outputs: dict[str, Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace another file."""
    taken = {path: f"the input {path}" for path in inputs}
    for option, path in outputs.items():
        if path is not None:
            target = Path(destination(path))
            for other, owner in taken.items():
                if target == other or (
                    target.exists() and other.exists() and target.samefile(other)
                ):
                    raise ValueError(f"{option} {path} would overwrite {owner}")
            taken[target] = f"the file for {option}"


@contextmanager
def _progress() -> Iterator[Progress]:
    """One bar for the whole command, if someone is watching."""
    if sys.stderr.isatty():
        with closing(Bar()) as bar, config(progress=bar):
            yield bar
    else:
        yield lambda stage, fraction: None


def _read(options: Namespace) -> Sheet:
    return read_sheet(options.file, options.encoding, options.separator, options.header)


def _write_labels(path: Path, sheet: Sheet, added: dict[str, Array]) -> None:
    """Whoever saves with semicolons has a spreadsheet that expects them."""
    separator = "\t" if path.suffix.lower() == ".tsv" else ";" if sheet.separator == ";" else ","
    with replacing(path) as file:
        write_labelled(file, sheet.table, added, separator)


def _summary(model: Segmentation) -> dict[str, Any]:
    return {
        "rows": len(model.labels_),
        "unassigned": model.profile_.unassigned,
        "columns": model.profile_.columns,
        "steps": [step._asdict() for step in model.steps_],
        "segments": model.profile_.to_records(),
    }


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
