"""Thickness, layer lines, calipers and outlines, with the tools that correct them."""
