"""Replaces the usual hook, which takes every codec. contents.py names those that are needed."""

excludedimports = ["matplotlib", "tifffile"]
