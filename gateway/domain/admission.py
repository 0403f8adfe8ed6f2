"""The limits on answers, as they look to a door that must be let in before it stores anything."""

from collections.abc import Callable
from dataclasses import dataclass

from gateway.domain.events import Answerer, Event
from gateway.domain.question import Caller


@dataclass(frozen=True, slots=True)
class Seat:
    """A place among the answers under way. It ends in one of `leave` and `give_back`."""

    answer: Answerer
    # Takes each event, for the metrics. The last Finished or Failure says how the answer ended.
    note: Callable[[Event], None]
    leave: Callable[[], None]
    # Counts no answer.
    give_back: Callable[[], None]


# Raises Refused.
Admit = Callable[[Caller], Seat]
