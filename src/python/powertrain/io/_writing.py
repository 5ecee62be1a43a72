"""What every function that writes a file takes."""

from typing import TypedDict


class WriteOptions(TypedDict, total=False):
    """`overwrite` also replaces a file that is read-only or holds other data, but no input."""

    overwrite: bool
