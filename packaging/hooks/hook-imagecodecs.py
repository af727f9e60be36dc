"""Replaces the usual hook, which takes every codec. contents.py names those that DICOM needs."""

excludedimports = ["matplotlib", "tifffile"]
