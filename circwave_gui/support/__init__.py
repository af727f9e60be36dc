"""Help when something is wrong: the log, the error dialog, About and the self-test."""
