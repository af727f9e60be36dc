"""Pictures and drawings that know no open scan. The screen and the page share them."""
