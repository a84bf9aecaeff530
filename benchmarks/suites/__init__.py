"""One module a table.

A suite has a generator `run(size)` of rows. `size(full, small)` picks a number.
One whose rows compare two sizes names them in `SIZES`.
"""
