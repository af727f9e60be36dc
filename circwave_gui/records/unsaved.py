"""What closing the window would lose."""

from circwave_gui import wording
from circwave_gui.records.chart import Chart

_NAMES = {"adjustments": "your corrections", "entered": "the eye and scale"}
_MOST_LETTERS = 600  # of a comment; a dialog cannot scroll


def still_unsaved(chart: Chart) -> str:
    """Try the disk once more, wait for its answer, and put in words what it refused."""
    chart.refresh()
    chart.settle()
    lines = []
    for scan, change in chart.writer.unsaved:
        whose = wording.identity(scan.patient.name, scan.patient.id, scan.eye, scan.acquired)
        what = _NAMES.get(change.field) or f"the comment “{change.after[:_MOST_LETTERS]}”"
        lines.append(f"{whose}: {what}")
    return "\n\n".join([f"{chart.records.path} has not taken:", *lines]) if lines else ""
