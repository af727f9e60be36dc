"""Every scan that was opened or dropped, analysed in the background, most worrying first."""
