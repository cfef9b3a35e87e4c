"""Tables as users have them: which columns to use, and how they become rows of numbers.

Arrow is slow to import, so the rest of the package imports these modules only for a table.
"""
