"""Find and read OCT scans. Each format's module, and its library, is imported when first met."""

from circwave.readers.pictures import read_picture
from circwave.readers.search import Grouping, find_series, read_scan
from circwave.readers.series import Series

__all__ = ["Grouping", "Series", "find_series", "read_picture", "read_scan"]
