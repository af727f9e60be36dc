"""From a scan to verdicts and heat maps."""

from circwave.analysis.analyser import Analyser

__all__ = ["Analyser"]
