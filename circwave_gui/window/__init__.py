"""The viewer's window. One `State` holds what is open; panes subscribe to it; workers fill it."""
