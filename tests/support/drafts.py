from gateway.domain.claim import Claim, Verdict


def where(draft, words):
    """The place that a claim of these words is given."""
    start = draft.text.index(words)
    return draft.placed(Claim(start, start + len(words), words, Verdict.SUPPORTED)).where
