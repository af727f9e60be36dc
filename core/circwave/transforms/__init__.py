"""Every transform by name. Torch is imported only when one is built."""

from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any, NamedTuple

from circwave.errors import CircWaveError

if TYPE_CHECKING:
    from circwave.transforms.base import Transform


class Kind(NamedTuple):
    title: str
    module: str
    class_name: str


TRANSFORMS = {
    "original": Kind("Original image", "original", "Original"),
    "dwt": Kind("Wavelets (2D-DWT)", "wavelet", "Wavelet"),
    "dtcwt": Kind("Dual-tree complex wavelets", "dtcwt", "DualTree"),
    "shearlet": Kind("Shearlets", "shearlet", "Shearlet"),
    "contourlet": Kind("Contourlets", "contourlet", "Contourlet"),
    "circlet": Kind("Circlets", "circlet", "Circlet"),
    "ellipselet": Kind("Ellipselets", "ellipselet", "Ellipselet"),
    "circwave": Kind("CircWave", "circwave", "CircWave"),
}


def build_transform(name: str, shape: tuple[int, int], **settings: Any) -> "Transform":
    """The transform of images of `shape`. Settings are its class's arguments, as JSON has them."""
    known = default_settings(name)
    for setting in sorted(settings.keys() - known.keys()):
        choices = ", ".join(known) or "none"
        raise CircWaveError(f"{name} has no setting '{setting}'. Its settings: {choices}.")
    try:
        return _class_of(name)((shape[0], shape[1]), **settings)
    except (TypeError, ValueError) as error:
        raise CircWaveError(f"{name} cannot be built with {settings}: {error}.") from error


def default_settings(name: str) -> dict[str, Any]:
    parameters = signature(_class_of(name)).parameters
    return {key: parameter.default for key, parameter in parameters.items() if key != "shape"}


def _class_of(name: str) -> type["Transform"]:
    if name not in TRANSFORMS:
        raise CircWaveError(f"There is no transform '{name}'. Choose from {', '.join(TRANSFORMS)}.")
    kind = TRANSFORMS[name]
    return getattr(import_module(f"{__name__}.{kind.module}"), kind.class_name)
