"""Homework that can be marked: simulated clips with a separate key, and a table of marks."""

from machsound.homework.assignment import write
from machsound.homework.marking import mark

__all__ = ["mark", "write"]
