"""What the words of a search mean, how they are respelled and completed, and how the cores are asked.

Nothing here knows of totals or pages.
"""
