"""A live, read-only page of cards, served by Voila."""
