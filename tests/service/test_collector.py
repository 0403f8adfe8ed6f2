"""In a process of its own, since the collector's settings are the whole interpreter's."""

import subprocess
import sys

import pytest

SCRIPT = """
import gc, weakref
from gateway.service import collector

class Cycle:
    def __init__(self):
        self.itself = self

collector.SLOW_SECONDS, collector.PATIENCE_SECONDS = -1, 0
accounted = 0
watching = collector.Collector(lambda: accounted, 100e6)
watching.start()
garbage = weakref.ref(cycle := Cycle())
gc.collect()
del cycle
gc.collect()
assert garbage(), "what survives a slow collection is left out of the next"
watching.look()
assert garbage(), "memory has not grown"
ballast = b"x" * 50_000_000
for accounted in (None, 50e6, 50e6):
    watching.look()
    assert garbage(), "memory is accounted for"
accounted = 0
watching.look()
assert garbage(), "the excess may pass"
watching.look()
assert garbage() is None, "memory that is not accounted for brings a full collection"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_old_objects_are_visited_again_only_when_memory_is_unaccounted_for():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
