"""`push` and `pull`: history that travels through a git remote."""
