"""Whose scan this is, always in view, and the sentences that come with it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QWidget

from circwave.scan import Scan
from circwave_gui.base import theme, wording
from circwave_gui.session.state import State

LONGEST_NAME = 48  # characters; the eye and the date must never be pushed out of view


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 1]}…"


def _spacing_text(scan: Scan) -> str:
    spacing = scan.spacing
    if not (spacing.axial or spacing.lateral):
        return "scale unknown"
    sizes = " × ".join(f"{size:.1f}" if size else "?" for size in (spacing.axial, spacing.lateral))
    return f"{sizes} µm{' (estimated)' if spacing.estimated else ''}"


class Header(QWidget):
    details_requested = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.name, self.eye = theme.label(), theme.label()
        self.identity, self.date = theme.label(), theme.label()
        for label in (self.name, self.eye):
            label.setFont(theme.scaled_font(1.2, bold=True))
        for label in (self.name, self.identity):
            label.setMinimumWidth(60)  # these give way first
        self.synthetic = theme.label(wording.SYNTHETIC, "badge")
        self.by_hand = theme.label(role="warning")
        self.origin = theme.label(role="muted")
        self.origin.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.origin.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.details = theme.tool_button(
            "Eye and scale…", "Enter what the file does not say", self.details_requested.emit
        )
        self.details.setProperty("role", "link")
        self.setFixedHeight(self.name.sizeHint().height() + 8)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 4, 0)
        row.setSpacing(16)
        for label in (self.name, self.identity, self.eye, self.date, self.synthetic, self.by_hand):
            row.addWidget(label)
        row.addWidget(self.origin, 1)
        row.addWidget(self.details)
        state.scan_changed.connect(self._show)

    def _show(self) -> None:
        if (scan := self._state.scan) is None:
            return
        patient = scan.patient
        self.name.setText(_short(patient.name or f"Name {wording.UNKNOWN}"))
        self.name.setToolTip(theme.plain_tip(patient.name or ""))
        born = f" · born {wording.date_text(patient.birth_date)}" if patient.birth_date else ""
        self.identity.setText(f"ID {_short(patient.id or wording.UNKNOWN)}{born}")
        self.eye.setText(wording.eye_text(scan.eye) if scan.eye else f"Eye {wording.UNKNOWN}")
        self.date.setText(
            f"{'Scanned' if scan.acquired else 'Date'} {wording.date_text(scan.acquired)}"
        )
        self.synthetic.setVisible(scan.synthetic)
        entered = " and ".join(sorted(scan.entered_by_hand)).capitalize()
        self.by_hand.setText(f"{entered} entered by hand" if entered else "")
        self.by_hand.setVisible(bool(entered))
        source = scan.source.name if scan.source else None
        facts = (source, scan.member, scan.scanner, scan.pattern, _spacing_text(scan))
        self.origin.setText(" · ".join(_short(fact) for fact in facts if fact))
        self.origin.setToolTip(theme.plain_tip(str(scan.source or "")))
        stated = scan.eye and scan.spacing.axial and scan.spacing.lateral
        self.details.setVisible(not stated or scan.spacing.estimated or bool(entered))


class Banner(QFrame):
    """A sentence across the window, with an optional button, until it is dismissed."""

    acted = Signal()
    dismissed = Signal()

    def __init__(self, role: str) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.label = theme.label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.button = theme.tool_button("", "", self.acted.emit)
        self.button.setProperty("role", "link")
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 4, 2)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        row.addWidget(theme.tool_button("×", "Dismiss", self.dismiss))
        self.hide()

    def dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()

    def tell(self, text: str, action: str = "") -> None:
        self.label.setText(text)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self.setVisible(bool(text))
