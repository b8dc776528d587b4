"""The report as one HTML page that needs no other file and runs no script."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from string import Template

from binshift.recipe.report.section import Block, Figure, Heading, Headline, Report, Table


def format_webpage(report: Report, pictures: Mapping[str, bytes]) -> str:
    """`pictures` holds the PNG of each figure, by name."""
    links, sections = [], []
    for section in report.sections:
        title, anchor = escape(section.title), re.sub(r"\W+", "-", section.title.lower())
        blocks = "\n".join(_block(block, pictures) for block in section.blocks)
        links.append(f'<a href="#{anchor}">{title}</a>')
        sections.append(f'<section id="{anchor}">\n<h2>{title}</h2>\n{blocks}\n</section>')
    folder = Path(__file__).parent
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        title=escape(report.title),
        style=(folder / "page.css").read_text("utf-8"),
        warning=f'<p class="warning">{_prose(report.warning)}</p>' if report.warning else "",
        headlines="\n".join(map(_headline, report.headlines)),
        links="\n".join(links),
        sections="\n".join(sections),
    )


def _headline(headline: Headline) -> str:
    label, value, detail = map(escape, (headline.label, headline.value, headline.detail))
    return f"<li><span>{label}</span><strong>{value}</strong><small>{detail}</small></li>"


def _block(block: Block, pictures: Mapping[str, bytes]) -> str:
    match block:
        case Heading():
            return f"<h3>{escape(block.text)}</h3>"
        case Figure():
            source = f"data:image/png;base64,{b64encode(pictures[block.name]).decode()}"
            image = f'<div class="scroll"><img alt="{escape(block.caption)}" src="{source}"></div>'
            return f"<figure><figcaption>{_prose(block.caption)}</figcaption>{image}</figure>"
        case Table():
            outer, inner = ("details", "summary") if block.folded else ("figure", "figcaption")
            caption = f"{_prose(block.caption)} <small>{escape(block.name)}.tsv</small>"
            return f"<{outer}><{inner}>{caption}</{inner}>{_table(block)}</{outer}>"
        case _:
            return f"<p>{_prose(block)}</p>"


def _table(table: Table) -> str:
    kinds = [' class="number"' if numeric else "" for numeric in table.numeric()]

    def cells(tag: str, row: Iterable[str]) -> str:
        return "".join(f"<{tag}{k}>{escape(c)}</{tag}>" for k, c in zip(kinds, row, strict=True))

    header, *rows = table.cells()
    total = ' class="total"'
    body = "\n".join(f"<tr{total * ('all' in row)}>{cells('td', row)}</tr>" for row in rows)
    head = f"<thead><tr>{cells('th', header)}</tr></thead>"
    return f'<div class="scroll"><table>{head}\n<tbody>{body}</tbody></table></div>'


def _prose(text: str) -> str:
    text = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
    return re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", text)
