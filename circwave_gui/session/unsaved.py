"""What closing the window would lose."""

from circwave_gui.base import wording
from circwave_gui.session.record_editor import RecordEditor

_NAMES = {"adjustments": "your corrections", "entered": "the eye and scale"}
_MOST_LETTERS = 600  # of a comment; a dialog cannot scroll


def still_unsaved(editor: RecordEditor) -> str:
    """Try the disk once more, wait for its answer, and put in words what it refused."""
    editor.refresh()
    editor.settle()
    lines = []
    for scan, change in editor.writer.unsaved:
        whose = wording.identity(scan.patient.name, scan.patient.id, scan.eye, scan.acquired)
        what = _NAMES.get(change.field) or f"the comment “{change.after[:_MOST_LETTERS]}”"
        lines.append(f"{whose}: {what}")
    return "\n\n".join([f"{editor.records.path} has not taken:", *lines]) if lines else ""
