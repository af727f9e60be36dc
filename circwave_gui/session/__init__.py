"""The open scan, B-scan, record and result, and the workers that keep them up to date."""
