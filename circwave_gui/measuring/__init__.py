"""Where am I, thickness, calipers, and two scans side by side."""
