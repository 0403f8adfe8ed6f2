"""Something of which there is only so much, and of which no caller may take all."""

from collections import Counter

from gateway.domain.question import Caller

# Of what the others leave, a caller may hold this much. However many callers are greedy, the next finds some left.
SHARE = 0.8


class Shares:
    def __init__(self, capacity: float, *, is_shared: bool) -> None:
        """Where there can be only one caller, `is_shared` is false and that caller may have it all."""
        self.capacity = capacity
        self.taken = 0
        self._share = SHARE if is_shared else 1
        self._held: Counter[Caller] = Counter()

    def has_room(self, amount: int, *, held_for_this: int = 0) -> bool:
        """What is larger than the whole fits while it is alone."""
        return self.taken == held_for_this or self.taken + amount <= self.capacity

    def is_fair(self, caller: Caller, amount: int, *, held_for_this: int = 0) -> bool:
        """A caller's only request is always fair."""
        held = self._held[caller]
        return held == held_for_this or held + amount <= self._share * (self.capacity - self.taken + held)

    def take(self, caller: Caller, amount: int) -> None:
        self.taken += amount
        self._held[caller] += amount

    def give_back(self, caller: Caller, amount: int) -> None:
        self.take(caller, -amount)
        if not self._held[caller]:
            del self._held[caller]
