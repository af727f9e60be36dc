"""From a Scan to the one Result that every view presents. Importing this loads no torch."""

from circwave.pipeline.pipeline import Pipeline
from circwave.pipeline.result import Result

__all__ = ["Pipeline", "Result"]
