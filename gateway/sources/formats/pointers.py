"""JSON Pointers."""

from gateway.sources import limits

Path = tuple[str, ...]


def json_pointer(path: Path) -> str:
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in path)
    limits.check_count(len(pointer), limits.POINTER_CHARACTERS, "characters in the keys that lead to one value")
    return pointer
