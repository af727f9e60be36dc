"""The main window, its menus and layout, and starting up."""
