"""From a B-scan as acquired to the flattened picture that the network sees."""
