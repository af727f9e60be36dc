"""The open scan beside another visit or the fellow eye."""
