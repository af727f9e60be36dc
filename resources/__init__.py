"""Shipped models and icons, read through importlib.resources."""
