"""Tables whose wording no rule knows, for the second look."""

# Row 1 is 2023, and row 2 is 2024.
FIRM = [
    {"year": 2023, "zqx": 400.0, "zqy": 52.5, "zqz": -14.2},
    {"year": 2024, "zqx": 380.0, "zqy": 61.3, "zqz": -19.6},
]
DOUBTED = "Turnips came to 61.3 in 2024."
LOCATED = "F1: T1.C2 | plain"


def shown_to(looker, call=-1):
    """The sources, and all the rest, of what a second look was sent."""
    sources, _, rest = looker.requests[call]["messages"][-1]["content"].partition("\n\n# ")
    return sources, rest


def figures_of(report):
    return [figure for claim in report.claims for figure in claim.figures]
