"""The panes that show the open scan and its result."""
