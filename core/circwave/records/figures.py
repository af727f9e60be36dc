"""A measured value, with what made it. Two values compare only if method and model agree."""

import sqlite3
from typing import NamedTuple

# Raise it when the tracing, a reader's scale or a figure's definition moves the values.
# 1: release 0.1. 2: the network guides the tracing, and HEYEX's scale is no longer rounded.
METHOD = "2"

CENTRAL_UM = "central_um"


class Figure(NamedTuple):
    name: str  # with its unit
    method: str
    model: str  # the fingerprint of the model's file; empty if none is known
    value: float

    def made_by(self, model: str) -> bool:
        """Whether the present method gives this value with that model."""
        return (self.method, self.model) == (METHOD, model)


def store_figure(
    connection: sqlite3.Connection, key: str, name: str, model: str, value: float | None
) -> None:
    """Those of other methods and models stay."""
    place = (key, name, METHOD, model)
    connection.execute("DELETE FROM figures WHERE (scan, name, method, model) = (?,?,?,?)", place)
    if value is not None:
        connection.execute("INSERT INTO figures VALUES (?, ?, ?, ?, ?)", (*place, float(value)))
