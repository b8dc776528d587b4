"""Whether the claims of Zdansky (2006) hold here. Each verdict rests on an interval."""

import pandas as pd

from binshift.recipe.report.section import Block, Heading, Table

SLIGHT = 2.0  # points of F: the paper's own lead over the classic detector at short B
_PAPER_DELAY = (5.5, 6.5)  # "6 s"
_UNDECIDED = "not shown: the interval is too wide"


def claims(tests: pd.DataFrame, delay: float, margin: float) -> list[Block]:
    rows = []
    for kind, first, second, points, low, high, p in tests.itertuples(index=False):
        one, other = (name.partition("_")[2] for name in (first, second))
        claim, least, most = {
            "beats": (f"{system_name(first)} beats {system_name(second)}", 0, 100),
            "leads": (f"on-line beats classic BIC at B = {one} s", 0, 100),
            "grows": (f"on-line F grows slightly from B = {other} to {one} s", 0, SLIGHT),
            "falls": (f"classic BIC's F falls fast from B = {one} to {other} s", SLIGHT, 100),
        }[kind]
        source = "ours" if first == "refined" else "paper"
        rows.append((claim, source, points, low, high, p, verdict(low, high, least, most)))
    low, high = delay - margin, delay + margin
    rows.append(
        (
            "the mean delay is 6 s",
            "paper",
            delay,
            low,
            high,
            None,
            verdict(low, high, *_PAPER_DELAY),
        )
    )
    return [
        Heading("Do the paper's claims hold?"),
        Table(
            "change_claims",
            "Differences in F with 99.9% intervals, the paper's level, by a paired bootstrap over "
            "speakers; the delay in seconds, with Student's interval over records. A claim holds "
            f"if the whole interval agrees with it. Slightly is under {SLIGHT:g} points, and fast "
            "is over that.",
            pd.DataFrame(
                rows, columns=["claim", "source", "difference", "low", "high", "p", "verdict"]
            ),
            decimals={"difference": 2, "low": 2, "high": 2, "p": 4},
        ),
    ]


def verdict(low: float, high: float, least: float, most: float) -> str:
    """On the claim that a value lies between `least` and `most`, given its interval."""
    if least < low and high < most:
        return "holds"
    if low > most:
        return "does not hold: it is more"
    if high < least:
        return "the reverse holds" if least == 0 else "does not hold: it is less"
    return _UNDECIDED


def system_name(system: str) -> str:
    names = {"online": "on-line", "classic": "classic BIC", "refined": "refined"}
    return names.get(system.partition("_")[0], f"off-line {system.upper()}")
