"""What a part of the report is made of. The same sections become Markdown, HTML and TSV files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib.figure
import pandas as pd

_FIGURE = re.compile(r"[-+–−±<>%\d\s.,e/()]*")  # such as 95.2, 95.2 ± 0.4 or 89.8 (28)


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
    folded: bool = False  # for a long one: closed on the page, and only named in Markdown

    def cells(self) -> list[list[str]]:
        """The header and the rows, as text."""
        header = [str(name) for name in self.rows.columns]
        rows = self.rows.itertuples(index=False)
        return [header, *(list(map(self._cell, header, row, strict=True)) for row in rows)]

    def numeric(self) -> list[bool]:
        """Which columns align to the right: those of figures, after the first."""
        _, *rows = self.cells()
        columns = range(self.rows.shape[1])
        return [i > 0 and all(_FIGURE.fullmatch(row[i]) for row in rows) for i in columns]

    def _cell(self, column: str, value: Any) -> str:
        if pd.isna(value):
            return "–"
        if not pd.api.types.is_float(value):
            return str(value)
        decimals = self.decimals if isinstance(self.decimals, int) else self.decimals.get(column, 1)
        return f"{value:.{decimals}f}"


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


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    warning: str = ""

    @property
    def headlines(self) -> list[Headline]:
        return [headline for section in self.sections for headline in section.headlines]
