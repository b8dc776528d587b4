#!/usr/bin/env python
"""Stage 10: score the diarization, and gather all results in RESULTS.md and report/index.html."""

from binshift.errors import BinshiftError
from binshift.recipe import outputs, script
from binshift.recipe.report import change, clustering, diarization, provenance, stages
from binshift.recipe.report.publish import publish
from binshift.recipe.report.section import Report

SYNTHETIC = (
    "**These results are synthetic: do not quote them.** The voices were generated to show that "
    "the recipe runs. For figures that mean something, run `./run.sh --corpus DIR` on real speech."
)


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    found = [part.section(args.data, args.exp) for part in (diarization, change, clustering)]
    if not any(found):
        raise BinshiftError(f"{args.exp}: no results to report; run stage 4, 8 or 9 first")
    found += [part.section(args.data, args.exp) for part in (stages, provenance)]
    sections = [section for section in found if section]
    if (args.data / "synthetic").exists():
        report = Report("binshift results on synthetic voices", sections, SYNTHETIC)
    else:
        report = Report("binshift results", sections)
    with outputs.writing(*(args.exp / name for name in ("RESULTS.md", "report", "results"))):
        publish(report, args.exp)

    for headline in report.headlines:
        print(f"{headline.label}: {headline.value} ({headline.detail})")
    if report.warning:
        print(report.warning.replace("**", ""))
    print(f"See {args.exp / 'RESULTS.md'} and {args.exp / 'report' / 'index.html'}")


if __name__ == "__main__":
    script.run(main)
