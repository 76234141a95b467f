"""What matplotlib really draws, which can be less than what it lists."""

import io
from unittest.mock import patch

from matplotlib.text import Text


def drawn_labels(axis):
    """The tick labels that appear on this axis when its figure is saved."""
    with patch.object(Text, "draw", autospec=True) as draw:
        axis.figure.savefig(io.BytesIO(), format="raw")
    drawn = {call.args[0] for call in draw.call_args_list}
    labels = [text for t in axis.majorTicks + axis.minorTicks for text in (t.label1, t.label2)]
    return [
        label for label in labels if label in drawn and label.get_visible() and label.get_text()
    ]
