"""The report as Markdown."""

import re

from binshift.recipe.report.section import Block, Figure, Heading, Report, Table


def format_markdown(report: Report, pictures: str) -> str:
    """`pictures` is the figures' folder, as seen from the Markdown file."""
    parts = [f"# {report.title}"]
    if report.warning:
        parts.append(f"> {report.warning}")
    headlines = (f"- {_text(h.label)}: **{h.value}** ({_text(h.detail)})" for h in report.headlines)
    parts.append("\n".join(headlines))
    for section in report.sections:
        parts += [f"## {section.title}", *(_block(block, pictures) for block in section.blocks)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block, pictures: str) -> str:
    match block:
        case Heading():
            return f"### {block.text}"
        case Figure():
            return f"![{_text(block.caption)}]({pictures}/{block.name}.png)"
        case Table(folded=True):
            return f"{_prose(block.caption)}: see `results/{block.name}.tsv`."
        case Table():
            header, *rows = ([_text(cell) for cell in row] for row in block.cells())
            rule = ["--:" if numeric else "---" for numeric in block.numeric()]
            lines = (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
            return "\n".join([_prose(block.caption), "", *lines])
        case _:
            return _prose(block)


def _prose(text: str) -> str:
    return re.sub(r"<(?=[A-Za-z/!])", r"\\<", text)


def _text(text: str) -> str:
    """Names from users' lists stay text."""
    return re.sub(r"[\\`*\[\]<|]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
