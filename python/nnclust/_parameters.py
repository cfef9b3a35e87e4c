"""Checks on the types of parameters. The C++ core checks their ranges."""

import numbers
from collections.abc import Iterable

import numpy as np

from ._errors import InputError, InputTypeError

type Seed = int | np.random.Generator | np.random.RandomState | None

_LARGEST_COUNT = 2**31 - 1


def whole(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputTypeError(f"{name}={value!r} must be an integer", option=name)
    if abs(int(value)) > _LARGEST_COUNT:
        raise InputError(
            f"{name}={value} is out of range; the limit is {_LARGEST_COUNT}", option=name
        )
    return int(value)


def whole_or_none(name: str, value: object) -> int | None:
    return None if value is None else whole(name, value)


def whole_or_share(name: str, value: object) -> float | None:
    if value is None or isinstance(value, numbers.Integral):
        return whole_or_none(name, value)
    if not isinstance(value, numbers.Real) or (float(value) >= 1 and float(value).is_integer()):
        raise InputTypeError(
            f"{name}={value!r} must be an integer, or a share between 0 and 1", option=name
        )
    return float(value)


def whole_numbers(name: str, values: object) -> list[int]:
    """From one integer or several; None gives an empty list."""
    if values is None:
        return []
    result = [whole(name, v) for v in (values if isinstance(values, Iterable) else [values])]
    if not result:
        raise InputError(f"{name} is empty; give at least one value, or None", option=name)
    return result


def real(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputTypeError(f"{name}={value!r} must be a number", option=name)
    return float(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{name}={value!r} must be True or False", option=name)
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputTypeError(f"{name}={value!r} must be a string", option=name)
    return value


def seed_or_none(value: object) -> int | None:
    """From a seed, or by drawing from one of NumPy's generators."""
    if value is None:
        return None
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        if not 0 <= int(value) < 2**64:
            raise InputError(
                f"random_state={value} must be from 0 to 2**64 - 1", option="random_state"
            )
        return int(value)
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return int.from_bytes(value.bytes(8), "little")
    raise InputTypeError(
        f"random_state={value!r} must be an integer, a NumPy generator or None",
        option="random_state",
    )


def share_or_auto(name: str, value: object) -> float | None:
    """A share in (0, 1]. None gives 1, and "auto" gives None, which leaves it to the core."""
    if isinstance(value, str):
        if value != "auto":
            raise InputError(
                f"{name}={value!r} must be a number such as 0.98, 'auto' or None", option=name
            )
        return None
    share = 1.0 if value is None else real(name, value)
    if not 0 < share <= 1:
        raise InputError(f"{name}={value} must be above 0 and at most 1, such as 0.98", option=name)
    return share
