"""A segmentation as one page of HTML. All text passes through `_tag`, which escapes it."""

from __future__ import annotations

import re

from .._utils.extras import require
from ._model import Segmentation
from ._profile import MOST_SHOWN, NOTABLE, Profile, figure
from ._steps import counted

# The steps in a model file may quote a cell of a text column, which could identify someone.
EXAMPLE = r"""(?<=: text), such as (['"])(\\.|[^\\])*?\1"""
HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem }
div { overflow-x: auto }
img { width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #ddd; text-align: left;
         vertical-align: top }
.number, .high, .low, .segment { text-align: right; white-space: nowrap }
.high { background: #fde3c8 }
.low { background: #d6e6f7 }
.segment::before { content: "● "; color: var(--colour) }
</style>"""


class Markup(str):
    """HTML that is already escaped, and so is not escaped again."""


def report(model: Segmentation, title: str = "Segments") -> str:
    """Describe a segmentation in one self-contained page of HTML.

    The page has the profile, the steps and a scatter plot, and the dendrogram and the choice of k
    if the method has them. It has no scripts, loads nothing, and shows no index value and no cell
    of a column that was set aside.

    Parameters
    ----------
    model : Segmentation
        The result of `segment` or `load`.
    title : str
        The page's title and heading, as plain text.

    Returns
    -------
    str
        The page, to be saved as UTF-8.

    See Also
    --------
    Profile.to_frame : The profile as a data frame.

    Examples
    --------
    >>> from fastclust import segment
    >>> page = report(segment({"marks": [10, 7, 28, 20, 35]}), "Maths & physics")
    >>> "<h1>Maths &amp; physics</h1>" in page
    True
    """
    require("the report", "segment", "matplotlib", "pandas")
    profile = model.profile_
    steps = [
        [_tag("td", _tag("code", option)), _tag("td", re.sub(EXAMPLE, "", text))]
        for option, text in model.steps_
    ]
    parts = [
        HEAD,
        _tag("title", title),
        _tag("h1", title),
        _tag(
            "p", f"{counted(len(model.labels_), 'row')}, {counted(len(profile.sizes), 'segment')}."
        ),
        _overview(profile),
        *(_tag("p", remark) for remark in profile.remarks()),
        _tag("h2", "Profile"),
        _tag("p", "Mean (median), in the original units. ▲ and ▼ mark what stands out."),
        _statistics(profile),
        *_figures(model),
        _tag("h2", "What was done"),
        _table([[_tag("th", "option"), _tag("th", "step")], *steps]),
    ]
    return "\n".join([*parts, "</html>\n"])


def _tag(name: str, *children: str, **attributes: str) -> Markup:
    from html import escape

    pairs = "".join(f' {key.strip("_")}="{escape(value)}"' for key, value in attributes.items())
    inside = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{pairs}>{inside}</{name}>" if children else f"<{name}{pairs}>")


def _table(rows: list[list[Markup]]) -> Markup:
    return _tag("div", _tag("table", *(_tag("tr", *row) for row in rows)))


def _headings(profile: Profile) -> list[Markup]:
    """Return a heading for each segment that is shown, in that segment's colour."""
    from matplotlib.colors import TABLEAU_COLORS  # The plots use these colours too.

    shades = list(TABLEAU_COLORS.values())[: min(len(profile.sizes), MOST_SHOWN)]
    return [
        _tag("th", f"segment {i}", class_="segment", style=f"--colour: {shade}")
        for i, shade in enumerate(shades)
    ]


def _overview(profile: Profile) -> Markup:
    def row(tag: str, heading: Markup, name: str, *numbers: str) -> list[Markup]:
        return [heading, _tag(tag, name), *(_tag(tag, each, class_="number") for each in numbers)]

    rows = [row("th", _tag("th", ""), "what sets it apart", "rows", "share", "outliers")]
    facts = profile.names, profile.sizes, profile.shares, profile.outliers
    for heading, name, size, share, outliers in zip(_headings(profile), *facts, strict=False):
        rows.append(row("td", heading, name, f"{size:,}", f"{share:.1%}", f"{outliers:,}"))
    return _table(rows)


def _statistics(profile: Profile) -> Markup:
    def cell(segment: int, column: int) -> Markup:
        at = segment, column
        mark, kind = ("▲ ", "high") if profile.contrasts[at] > 0 else ("▼ ", "low")
        if abs(profile.contrasts[at]) < NOTABLE:
            mark, kind = "", "number"
        text = f"{mark}{figure(profile.means[at])} ({figure(profile.medians[at])})"
        return _tag("td", text, class_=kind)

    headings = _headings(profile)
    rows = [
        [_tag("td", name), *(cell(segment, column) for segment in range(len(headings)))]
        for column, name in enumerate(profile.columns)
    ]
    return _table([[_tag("th", "column"), *headings], *rows])


def _figures(model: Segmentation) -> list[Markup]:
    from base64 import b64encode

    from . import _pictures

    figures = []
    if model.cut_ is not None:
        caption = f"The top of the tree. The dashed line is the cut, at {model.cut_:.4g}."
        figures.append(("Dendrogram", caption, _pictures.tree))
    if model.choice_ is not None:
        caption = f"{model.choice_.reason} The segments have k = {len(model.profile_.sizes)}."
        figures.append(("Choice of k", caption, _pictures.scores))
    drawn, clustered = len(model._sample), len(model._estimator.labels_)
    some = f"A sample of {drawn:,} of the" if drawn < clustered else "The"
    figures.append(
        ("Scatter", f"{some} {clustered:,} rows that were clustered.", _pictures.scatter)
    )

    parts = []
    for heading, caption, draw in figures:
        source = f"data:image/svg+xml;base64,{b64encode(_pictures.svg(draw, model)).decode()}"
        parts += [_tag("h2", heading), _tag("p", caption), _tag("img", src=source, alt=heading)]
    return parts
