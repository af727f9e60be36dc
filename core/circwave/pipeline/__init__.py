"""From a Scan to the one Result that every view presents."""
