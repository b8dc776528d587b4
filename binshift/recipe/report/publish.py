"""Write a report into the experiment folder: a TSV a table, a PNG a figure, and the two pages."""

from pathlib import Path

from binshift.formats.atomic import atomic_path, write_text
from binshift.formats.export import spreadsheet_text
from binshift.recipe.report.markdown import format_markdown
from binshift.recipe.report.section import Figure, Report, Table
from binshift.recipe.report.webpage import format_webpage
from binshift.views.style import render


def publish(report: Report, exp: Path) -> None:
    blocks = [block for section in report.sections for block in section.blocks]
    for table in (block for block in blocks if isinstance(block, Table)):
        write_text(exp / "results" / f"{table.name}.tsv", _tsv(table))
    pictures = {block.name: render(block.drawing) for block in blocks if isinstance(block, Figure)}
    for earlier in (exp / "report").glob("*.png"):
        earlier.unlink()
    for name, picture in pictures.items():
        with atomic_path(exp / "report" / f"{name}.png") as temporary:
            temporary.write_bytes(picture)
    write_text(exp / "report" / "index.html", format_webpage(report, pictures))
    write_text(exp / "RESULTS.md", format_markdown(report, "report"))


def _tsv(table: Table) -> str:
    rows = table.rows.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
    return rows.round(4).to_csv(sep="\t", index=False, lineterminator="\n")
