"""What every part of the window stands on: jobs, commands, theme, settings and wording."""
