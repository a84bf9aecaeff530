"""Holding the figures in a claim against the filed data.

Claims carry context that the data cannot show, so a figure is innocent until three things hold:

1. It is asserted, as a level or a change, and is no target, condition or other aside (`roles`).
2. Its words tie it to a filed quantity: by kind, and by subject or label (`reading`).
3. No fair reading of the data gives it (`matching`, `derived`).
"""
