"""A segmentation as one page of HTML."""

from __future__ import annotations

import re

from ..._utils.extras import require
from .._describing.summary import Summary
from .._model import Segmentation
from .._steps import counted, listed
from . import sections
from .markup import Markup, tag
from .style import HEAD

# The steps of a version 1 model may quote a cell of a text column, which could identify someone.
EXAMPLE = r"""(?<=: text), such as (['"])(\\.|[^\\])*?\1"""
SHADING = "Orange is above the overall figure and blue is below it, more deeply the further it is."


def report(model: Segmentation, title: str = "Segments") -> str:
    """Describe a segmentation in one self-contained page of HTML.

    The page opens with a card for each segment. Then come the profile, the columns that matter most
    and the neighbouring values of k, and an appendix of pictures and steps. It has no scripts,
    loads nothing, and shows no index value and no cell of a column that was set aside.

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
    parts = [tag("title", title), tag("h1", title), *_opening(model), *_details(model)]
    return "\n".join([HEAD, *parts, *_appendix(model), "</html>\n"])


def _section(heading: str, note: str, body: Markup) -> list[Markup]:
    return [tag("h2", heading), tag("p", note, class_="note"), body]


def _opening(model: Segmentation) -> list[Markup]:
    profile, rollup = model.profile_, model._reader.rollup
    rows = counted(len(model.labels_), "row") + (f", one for each {rollup.by}," if rollup else "")
    segments, columns = len(profile.sizes), len(profile.columns)
    size = f"{rows} in {counted(segments, 'segment')}, by {counted(columns, 'column')}. "
    parts = [tag("p", tag("strong", size), model.verdict_)]
    if model.left_out_:
        reasons = listed([f"{name} ({reason})" for name, reason in model.left_out_.items()])
        parts.append(tag("p", f"Left out: {reasons}.", class_="note"))
    # A reader must know from which day "days ago" counts, and if the rows may be transactions.
    options = ["as_of"] if rollup else ["as_of", "by"]
    remarks = [step.text for step in model.steps_ if step.option in options]
    remarks += profile.remarks()
    return [*parts, *(tag("p", each, class_="note") for each in remarks), sections.cards(profile)]


def _details(model: Segmentation) -> list[Markup]:
    profile, parts = model.profile_, []

    def table(heading: str, note: str, summaries: list[Summary]) -> None:
        if summaries:
            parts.extend(_section(heading, note, sections.profile_table(profile, summaries)))

    clustered = [each for each in profile._summaries if each.is_clustered]
    note = f"Each segment's mean, with its median in brackets, or its share. {SHADING}"
    table("Profile", note, [each for each in clustered if not each.is_mix])
    note = "The share of each segment that has each category or answer."
    table("Category mixes", note, [each for each in clustered if each.is_mix])
    note = "These columns played no part in making the segments."
    table("Described columns", note, profile._summaries[len(clustered) :])
    note = "The share of each column's variation that lies between the segments."
    parts += _section("Which columns matter most", note, sections.ranking(profile))
    if model._alternatives:
        note = "How the segments would join or split. Each bar has the colours of the chosen ones."
        body = sections.neighbours(profile, model._alternatives)
        parts += _section("With fewer or more segments", note, body)
    return parts


def _appendix(model: Segmentation) -> list[Markup]:
    from base64 import b64encode

    from . import pictures

    figures = []
    if model.cut_ is not None:
        caption = f"The top of the tree. The dashed line is the cut, at {model.cut_:.4g}."
        figures.append(("Dendrogram", caption, pictures.tree))
    if model.choice_ is not None:
        caption = f"{model.choice_.reason} The segments have k = {len(model.profile_.sizes)}."
        figures.append(("Choice of k", caption, pictures.scores))
    drawn, clustered = min(len(model._sample), pictures.MOST_DRAWN), len(model._estimator.labels_)
    some = f"A sample of {drawn:,} of the" if drawn < clustered else "The"
    figures.append(("Scatter", f"{some} {clustered:,} rows that were clustered.", pictures.scatter))

    parts = [tag("h2", "Appendix", class_="appendix")]
    for heading, caption, draw in figures:
        source = f"data:image/svg+xml;base64,{b64encode(pictures.svg(draw, model)).decode()}"
        image = tag("img", src=source, alt=heading)
        parts.append(tag("figure", tag("h3", heading), tag("p", caption, class_="note"), image))
    steps = [
        tag("tr", tag("th", tag("code", option)), tag("td", re.sub(EXAMPLE, "", text)))
        for option, text in model.steps_
    ]
    return [*parts, tag("h3", "What was done"), tag("table", *steps, class_="steps")]
