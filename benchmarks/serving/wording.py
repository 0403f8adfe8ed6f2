"""Sentences about daily prices, put together from parts so that hardly any two are alike."""

import random
from datetime import date

OPENERS = (
    *("", "", "", "Notably, ", "For context, ", "By comparison, ", "Looking at the table, ", "According to the data, "),
    *("Earlier in the period, ", "As the figures show, ", "It is worth noting that ", "Meanwhile, ", "In addition, "),
)
ENDINGS = (
    *(
        "",
        "",
        "",
        " as buyers returned",
        " in a quiet session",
        ", which is worth a closer look",
        " after a slow start",
    ),
    *(", according to the price history", " amid choppy trading", ", in line with the wider trend", " on the exchange"),
)
NAMES = ("{symbol}", "the stock", "the shares", "{symbol} shares", "the share price", "{symbol} stock")
CHANGES = (
    "{name} {moved} {change} between {before} and {day}",
    "the closing price {moved} by {change} on {day}",
    "from {before} to {day}, {name} {moved} {change}",
    "on {day} {name} {moved} {change} to {close}",
    "the close {moved} from {last} on {before} to {close} on {day}, a move of {change}",
)
LOOK_UPS = (
    "{name} {ended} at {close} on {day}",
    "on {day}, {name} {ended} the session at {close}",
    "the closing price for {day} {was} {close}",
    "{name} {began} at {open} on {day}",
    "the opening price on {day} {was} {open}",
    "on {day} {name} {began} at {open} and {ended} at {close}",
    "{name} {touched} a high of {high} on {day}",
    "the low on {day} {was} {low}",
    "{day} saw a high of {high} and a low of {low}",
    "volume on {day} {was} {volume} shares",
    "{volume} shares {traded} on {day}",
    "on {day}, trading volume {was} {volume}",
    "the VWAP for {day} {was} {vwap}",
)
WORDS = {
    "ended": ("closed", "finished", "ended", "settled"),
    "began": ("opened", "started trading", "began the day"),
    "was": ("was", "came to", "stood at", "came in at", "reached"),
    "touched": ("reached", "touched", "hit", "recorded", "posted"),
    "traded": ("traded", "changed hands", "were traded"),
}
UP, DOWN = ("rose", "gained", "climbed", "advanced", "increased"), ("fell", "lost", "slipped", "declined", "dropped")


def free_claim(chance: random.Random, symbol: str, now: dict, before: dict, *, computed: bool) -> str:
    pick, change, volume = chance.choice, now["close"] / before["close"] - 1, now["volume"]
    money = pick(("${:.2f}", "${:.2f}", "**${:.2f}**", "USD {:.2f}", "{:.2f}", "about ${:.1f}"))
    day = pick(("{0:%B} {0.day}, {0.year}", "{0:%b} {0.day}, {0.year}", "{0.day} {0:%B %Y}", "{0:%Y-%m-%d}"))
    parts = {
        **{name: pick(words) for name, words in WORDS.items()},
        **{name: money.format(now[name]) for name in ("open", "high", "low", "close", "vwap")},
        "last": money.format(before["close"]),
        "name": pick(NAMES).format(symbol=symbol),
        "day": day.format(date.fromisoformat(now["date"])),
        "before": day.format(date.fromisoformat(before["date"])),
        "moved": pick(UP if change > 0 else DOWN),
        "change": pick(("{:.2%}", "{:.1%}", "roughly {:.1%}")).format(abs(change)),
        "volume": pick((f"{volume:,}", f"{volume / 1e6:.2f} million", f"about {volume / 1e6:.1f}M")),
    }
    sentence = pick(OPENERS) + pick(CHANGES if computed else LOOK_UPS).format(**parts) + pick(ENDINGS)
    return f"{sentence[0].upper()}{sentence[1:]}."
