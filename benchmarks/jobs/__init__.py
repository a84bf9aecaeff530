"""What each tool is asked to do. These modules run in worker processes."""
