"""The classes that stand for the C++ library's plain structs."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")

RECORDS: dict[str, type] = {}
"""By name, for the extension module to make its results with."""


def register(cls: type[T]) -> type[T]:
    RECORDS[cls.__name__] = cls
    return cls


@dataclass_transform(field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    return register(dataclass(cls))
