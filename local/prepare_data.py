#!/usr/bin/env python
"""Stage 0: list a corpus as Kaldi data directories, and check them."""

from binshift.corpora.prepare import CorpusSettings, prepare_data
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__, "data")
    parser.add_argument("--corpus", default="", help="a folder, librispeech or synthetic")
    args = parser.parse_args()
    prepare_data(args.data, args.corpus, script.settings("corpus", CorpusSettings))


if __name__ == "__main__":
    script.run(main)
