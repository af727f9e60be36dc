"""A picture with zoom, pan and room for overlays."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QWidget

from circwave_gui.window import theme
from circwave_gui.window.state import State

# Gets where a left drag began and where it is now, in picture pixels, and whether it has ended.
DragTool = Callable[[QPointF, QPointF, bool], None]

WHEEL_NOTCH = 120
ZOOM_PER_NOTCH = 1.25
MOST_ZOOM = 40.0


class _Box(pg.ViewBox):
    """Turns the mouse events that no overlay wanted into signals."""

    clicked = Signal(float, float)
    double_clicked = Signal()
    right_dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__(invertY=True, enableMenu=False, defaultPadding=0, lockAspect=1.0)
        self.disableAutoRange()
        self.tool: DragTool | None = None

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self.double_clicked.emit()
            else:
                point = self.mapToView(event.pos())
                self.clicked.emit(point.x(), point.y())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.button() == Qt.MouseButton.RightButton:
            moved = event.pos() - event.lastPos()
            self.right_dragged.emit(moved.x(), moved.y())
        elif self.tool and event.button() == Qt.MouseButton.LeftButton:
            start, now = self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())
            self.tool(start, now, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)


class ImageView(pg.GraphicsView):
    """Coordinates are the picture's: pixel (row, column) has its centre at (column + ½, row + ½).

    Drag pans and Ctrl+wheel zooms. The plain wheel, clicks and right drags become signals.
    """

    stepped = Signal(int)
    moved = Signal()  # the user zoomed or panned

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, background=theme.CANVAS)
        self.box = _Box()
        self.setCentralItem(self.box)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.box.addItem(self.image)
        self.clicked, self.double_clicked = self.box.clicked, self.box.double_clicked
        self.right_dragged = self.box.right_dragged
        self.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(False)  # dropped files go to the window
        self.setMinimumSize(60, 40)
        self._placeholder = ""
        self._frame: tuple[tuple[int, ...], float] | None = None
        self._fitted = True
        self._wheel = 0
        self.box.sigRangeChangedManually.connect(self._user_moved)
        self.box.sigResized.connect(self._refit)

    def set_image(
        self,
        pixels: NDArray[np.uint8] | None,
        aspect: float = 1.0,
        levels: tuple[float, float] = (0, 255),
    ) -> None:
        """Show grey or RGB pixels, each `aspect` times as wide as high. Zoom is kept if it can be."""
        if pixels is None:
            self.image.clear()
            return
        self.image.setImage(pixels, autoLevels=False, levels=levels)
        if (frame := (pixels.shape[:2], aspect)) != self._frame:
            self._frame = frame
            self.box.setAspectLocked(True, aspect)
            self.fit()

    def set_placeholder(self, text: str) -> None:
        """Words shown while there is no picture."""
        self._placeholder = text
        self.viewport().update()

    def add_overlay(self, item: QGraphicsItem) -> None:
        """Draw an item over the picture. It gets clicks and drags before the view does."""
        item.setZValue(item.zValue() or 10)
        self.box.addItem(item, ignoreBounds=True)

    def remove_overlay(self, item: QGraphicsItem) -> None:
        self.box.removeItem(item)

    def set_tool(self, tool: DragTool | None) -> None:
        """Give left drags to a tool, such as calipers, or back to panning."""
        self.box.tool = tool
        self.viewport().setCursor(
            Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor
        )

    def fit(self) -> None:
        self._fitted = True
        self._refit()

    def zoom(self, factor: float, centre: QPointF | None = None) -> None:
        if self._frame is None:
            return
        (rows, columns), shown = self._frame[0], self.box.viewRect()
        zoom = factor * max(columns / shown.width(), rows / shown.height())
        if zoom <= 1:
            self.fit()
        elif zoom <= MOST_ZOOM:
            self.box.scaleBy((1 / factor, 1 / factor), centre)
            self._fitted = False
        self.moved.emit()

    def link(self, other: "ImageView") -> None:
        """Zoom and pan together with a view of the same geometry."""
        self.moved.connect(lambda: other.follow(self))
        other.moved.connect(lambda: self.follow(other))

    def follow(self, leader: "ImageView") -> None:
        if leader._fitted:
            self.fit()
        else:
            self._fitted = False
            self.box.setRange(leader.box.viewRect(), padding=0)

    def _user_moved(self) -> None:
        self._fitted = False
        self.moved.emit()

    def _refit(self) -> None:
        if self._fitted and self._frame:
            rows, columns = self._frame[0]
            self.box.setRange(QRectF(0, 0, columns, rows), padding=0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y() or event.angleDelta().x()  # Shift swaps the axes on macOS
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            centre = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.zoom(ZOOM_PER_NOTCH ** (turn / WHEEL_NOTCH), centre)
            return
        self._wheel += turn  # a touchpad sends fractions of a notch
        if notches := int(self._wheel / WHEEL_NOTCH):
            self._wheel -= notches * WHEEL_NOTCH
            shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.stepped.emit(notches * (10 if shift else 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # keys belong to the window

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.image.image is None and self._placeholder:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.MUTED)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self._placeholder)


class BScanView(ImageView):
    """The state's current B-scan, as acquired. The wheel browses; a right drag sets the levels."""

    def __init__(self, state: State, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.state = state
        state.scan_changed.connect(self.fit)
        state.index_changed.connect(self._show)
        state.display_changed.connect(self._show)
        self.stepped.connect(state.step)
        self.right_dragged.connect(self._adjust_levels)
        self._show()

    def _show(self) -> None:
        scan, display = self.state.scan, self.state.display
        if scan is None:
            self.set_image(None)
            return
        axial, lateral = scan.spacing.axial, scan.spacing.lateral
        aspect = lateral / axial if display.true_proportions and axial and lateral else 1.0
        self.set_image(scan.pixels[self.state.index], aspect, display.levels)

    def _adjust_levels(self, right: float, down: float) -> None:
        """Right is more contrast, up is brighter."""
        black, white = self.state.display.levels
        middle = min(max((black + white) / 2 + down / 2, 0), 255)
        half = min(max((white - black) / 2 * 0.996**right, 4), 512)
        self.state.set_display(levels=(middle - half, middle + half))
