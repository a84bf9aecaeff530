"""What marks our own JSON export, for the code that writes it and the code that reads it."""

FORMAT = "measure-widget"
VERSION = 2
