"""Training a model. It calls the same preprocessing, transforms and networks as analysis."""
