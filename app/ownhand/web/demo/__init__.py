"""The demo: a visitor enrols their typing, tries it, and hands the keyboard to a friend."""
