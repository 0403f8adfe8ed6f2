"""How much memory a content takes, with everything that has been derived from it.

The objects are walked, so no index has to declare its size. Of a long container only a sample is, which bounds the
time. A number or a string that is shared is divided among those who refer to it.
"""

import gc
import random
import sys
from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType

from gateway.domain.content import Content

_SAMPLE = 2000
# Of a container that is itself one of a sample.
_INNER_SAMPLE = 40
_LEAVES = frozenset({str, bytes, int, float, bool, type(None)})
_NOT_OWNED = (type, ModuleType, FunctionType, BuiltinFunctionType, Enum)
# The allocator rounds each object up to 16 bytes.
_ROUNDING = 8
# For the gaps that the temporary objects of a build leave between those that stay.
_GAPS = 1.15
# While a member is counted, the list of members, the loop and `getrefcount` itself refer to it too.
_OWN_REFERENCES = 3
# Before a content has been weighed.
_BYTES_A_CHARACTER = 8
_BYTES_A_CELL = 100


def weigh(content: Content) -> int:
    total, seen, chance = 0.0, {id(content)}, random.Random(0)
    # Each object, with the number of its like that it stands for.
    waiting: list[tuple[object, float]] = [(content, 1)]
    while waiting:
        holder, copies = waiting.pop()
        total += copies * _size(holder)
        members, stands_for = _members(holder, _SAMPLE if copies == 1 else _INNER_SAMPLE, chance)
        for member in members:
            share = copies * stands_for / max(sys.getrefcount(member) - _OWN_REFERENCES, 1)
            if type(member) in _LEAVES:
                total += share * (sys.getsizeof(member) + _ROUNDING)
            elif id(member) not in seen and not isinstance(member, _NOT_OWNED):
                seen.add(id(member))
                waiting.append((member, max(share, 1)))
    return round(total * _GAPS)


def guess(content: Content) -> int:
    cells = sum(len(table.rows) * len(table.labels) for table in content.tables)
    return len(content.pdf or b"") + _BYTES_A_CHARACTER * len(content.text) + _BYTES_A_CELL * cells


def _size(holder: object) -> float:
    # Polars tells the size of its own memory so, and the search index follows it.
    native = holder.estimated_size() if hasattr(type(holder), "estimated_size") else 0  # type: ignore[attr-defined]
    return sys.getsizeof(holder) + _ROUNDING + native


def _members(holder: object, most: int, chance: random.Random) -> tuple[list[object], float]:
    """With the number of members that each stands for."""
    members = [*holder, *holder.values()] if type(holder) is dict else gc.get_referents(holder)
    if len(members) <= most:
        return members, 1
    return chance.sample(members, most), len(members) / most
