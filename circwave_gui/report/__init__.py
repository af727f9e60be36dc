"""The one-page report: what it holds, how it is drawn, and the dialog that sends it out."""
