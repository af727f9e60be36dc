"""What a person touches: window, report and command line."""
