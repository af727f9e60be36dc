"""Ellipselets: circlets whose rings are ellipses."""

from collections.abc import Sequence

from circwave.transforms.circlet import Circlet


class Ellipselet(Circlet):
    """The ellipses are `aspect` times as wide as they are high; a radius is half their height."""

    def __init__(
        self,
        shape: tuple[int, int],
        rings: int = 6,
        radii: Sequence[float] = (0.25, 0.75),
        aspect: float = 2.0,
    ) -> None:
        if aspect <= 0:
            raise ValueError("the aspect must be positive")
        super().__init__(shape, rings, radii, aspect)
        self.labels = tuple(label.replace("Circlet", "Ellipselet") for label in self.labels)
