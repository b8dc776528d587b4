"""What a part of the report is made of. The same sections become Markdown, HTML and TSV files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import matplotlib.figure
import pandas as pd


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    """Shown without its index, and saved as NAME.tsv. Missing values show as dashes."""

    name: str
    caption: str
    rows: pd.DataFrame
    decimals: int | Mapping[str, int] = 1  # for columns of floats; those not named get 1


@dataclass(frozen=True)
class Figure:
    """Saved as NAME.png."""

    name: str
    caption: str
    drawing: matplotlib.figure.Figure


@dataclass(frozen=True)
class Headline:
    """One figure for the top of the report, such as ("F", "95.2%", "spliced test records")."""

    label: str
    value: str
    detail: str


Block = str | Heading | Table | Figure  # a str is a paragraph, and may hold `code` and **bold**


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    headlines: Sequence[Headline] = field(default_factory=tuple)
