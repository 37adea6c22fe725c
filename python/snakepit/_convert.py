"""Arguments, as the native module takes them."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

StrPath: TypeAlias = str | os.PathLike[str]


def to_json(settings: Mapping[str, Any]) -> str:
    """Settings as text. One that is `None` is left to its default."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)

    given = {key: value for key, value in settings.items() if value is not None}
    return json.dumps(given, default=plain, allow_nan=False)


def unsigned(value: int, what: str) -> int:
    """A count or a seed."""
    if not 0 <= (number := operator.index(value)) < 2**64:
        raise ValueError(f"`{what}` is {number}, but must be from 0 to 2**64 - 1")
    return number


def floats(values: ArrayLike, what: str) -> NDArray[np.float32]:
    """Real numbers of any type and layout, in a contiguous array."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"expected {what} of real numbers, found the type {array.dtype}")
    return array.astype(np.float32, "C", copy=False)


def genes(values: ArrayLike, size: int, dimensions: int) -> NDArray[np.uint8]:
    """Genomes as bytes. Any numbers but bytes are rounded, and clipped to -128..127."""
    array = np.asarray(values)
    if array.ndim != dimensions or array.shape[-1] != size:
        expected = (
            f"genomes of the shape (P, {size})" if dimensions == 2 else f"a genome of the shape ({size},)"
        )
        raise ValueError(f"expected {expected}, found {array.shape}")
    if array.dtype not in (np.int8, np.uint8):
        array = floats(array, "genomes")
        if np.isnan(array).any():
            raise ValueError("expected genomes of numbers, found NaN")
        array = array.clip(-128, 127).round().astype(np.int8)
    return np.ascontiguousarray(array).view(np.uint8)
