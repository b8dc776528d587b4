"""Results as TSV files: a header and a row a line. pandas reads them back for the report."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from binshift.formats.atomic import write_text


def write_tsv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})
    write_text(path, text.getvalue())
