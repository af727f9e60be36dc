"""The B-scan on screen."""

from PySide6.QtWidgets import QWidget

from circwave_gui.session.state import State
from circwave_gui.widgets.image_view import ImageView

# Scanners' own viewers stretch depth about this much. One figure makes all scanners look alike.
USUAL_STRETCH = 3.0


class BScanView(ImageView):
    """The state's current B-scan, as acquired. The wheel browses; a right drag sets the levels."""

    def __init__(self, state: State, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.state = state
        state.scan_changed.connect(self.fit)
        state.index_changed.connect(self._show)
        state.display_changed.connect(self._show)
        self.stepped.connect(state.step_up)
        self.right_dragged.connect(self._adjust_levels)
        self._show()

    def _show(self) -> None:
        scan, display = self.state.scan, self.state.display
        if scan is None:
            self.set_image(None)
            return
        axial, lateral = scan.spacing.axial, scan.spacing.lateral
        stretch = 1.0 if display.true_proportions else USUAL_STRETCH
        aspect = lateral / axial / stretch if axial and lateral else 1.0
        self.set_image(scan.pixels[self.state.index], aspect, display.levels)

    def _adjust_levels(self, right: float, down: float) -> None:
        """Right is more contrast, up is brighter."""
        self.state.adjust_levels(-down / 2, 1.004**right)
