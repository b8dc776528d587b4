"""The look that all pictures share."""

from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# The first seven are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#6a51a3", "#8c6d31", "#17434f", "#a1c935", "#a50f4f"),
)
INK, GREY, FAINT = "#1c2530", "#66727f", "#e4e8ec"
WIDTH = 9.0  # inches: the page's width


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 3.2, **subplots: object
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. Other arguments go to `Figure.subplots`."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    figure.subplots(rows, columns, **subplots)  # type: ignore[call-overload]
    for axes in figure.axes:
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(color=GREY, labelcolor=INK, labelsize=9)
        axes.grid(color=FAINT)
        axes.set_axisbelow(True)
    return figure, figure.axes


def render(figure: Figure, kind: str = "png", dpi: int = 160) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()
