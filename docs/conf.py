"""Sphinx's settings for the manual, which ci/site builds.

The source folder is the top of the repository, so a link between two Markdown files works both in
the site and in a checkout. The README is the front page.
"""

import re
from pathlib import Path

import fastclust

# The sidebar. A page that is missing from it fails the build.
CONTENTS = {
    "Start": ["docs/tutorial", "docs/gallery", "docs/migrating"],
    "Guide": [
        "docs/linkage",
        "docs/trees",
        "docs/clustering",
        "docs/validity",
        "docs/data",
        "docs/sparse",
        "docs/graphs",
        "docs/segmentation",
        "docs/saving",
    ],
    "In production": ["docs/performance", "docs/embedding", "docs/dask"],
    "Reference": ["docs/api", "CHANGELOG", "docs/design", "CONTRIBUTING"],
}

project = "fastclust"
release = fastclust.__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
root_doc = "README"
include_patterns = ["*.md", "docs/**"]
exclude_patterns = [".*", "build", "docs/_templates"]
templates_path = [str(Path(__file__).with_name("_templates"))]
myst_heading_anchors = 3
smartquotes = False  # A reader must be able to copy "ward" or --report from a sentence.

default_role = "py:obj"  # In a docstring, a name in backquotes links to its page.
autodoc_typehints = "none"  # The docstrings give the types in words.
numpydoc_show_class_members = False  # The template of a class lists its methods in full.
# Where file names ignore case, each of these functions would share a page with a class.
autosummary_filename_map = {
    f"fastclust.{name}": f"fastclust.{name}-function"
    for name in ["dbscan", "plot.clustermap", "stability"]
}

html_theme = "furo"
html_title = f"fastclust {release}"
html_theme_options = {"light_css_variables": {"code-font-size": "0.72rem"}}  # fits 100 columns
html_show_copyright = False
html_copy_source = False


def add_contents(app, page, source):
    """Append the sidebar to the README, where the directives would otherwise show in a checkout."""
    if page == root_doc:
        for caption, pages in CONTENTS.items():
            lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""]
            source[0] += "\n".join(lines)


def skip_tuple_field(app, what, name, member, skip, options):
    """Leave out the fields of a named tuple, which its Attributes section describes already."""
    return (member.__doc__ or "").startswith("Alias for field number") or None


def escape_initials(app, what, name, member, options, lines):
    """Keep a reference that starts with an author's initial from becoming a lettered list."""
    lines[:] = [re.sub(r"^([A-Z])\. ", r"\1\\. ", line) for line in lines]


def link_to_top_level(app, env, node, text):
    """Let a docstring in a subpackage link to `linkage`, whose page is `fastclust.linkage`."""
    target = f"fastclust.{node['reftarget']}"
    return env.domains["py"].resolve_xref(
        env, node["refdoc"], app.builder, "obj", target, node, text
    )


def setup(app):
    app.connect("autodoc-process-docstring", escape_initials)
    app.connect("autodoc-skip-member", skip_tuple_field)
    app.connect("missing-reference", link_to_top_level)
    app.connect("source-read", add_contents)
