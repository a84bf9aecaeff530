"""What surrounds a project: its git checkout, its `.measure/` files, and the user's folders."""
