"""`measure-run`: executes the words on its command line, and files what it saw."""
