"""The sub-band explorer, and the dialog that trains or adapts a model."""
