#!/usr/bin/env python
"""List a folder of recordings with RTTM, such as AMI or VoxConverse, as a data directory.

e.g.: local/prepare_conversations.py --rttm voxconverse/test audio data/conv_voxconverse

A folder without any RTTM is listed whole, to be diarized but not scored.
"""

from pathlib import Path

from binshift.errors import BinshiftError
from binshift.recipe import script
from binshift.recipe.corpora import ownership
from binshift.recipe.corpora.conversations import conversation_lists, rttm_files, unlabelled_lists
from binshift.recipe.corpora.lists import audio_files


def main() -> None:
    parser = script.parser(__doc__, "audio", "datadir")
    parser.add_argument("--rttm", type=Path, help="a file or a folder; by default, with the audio")
    parser.add_argument("--uem", type=Path, help="the same; by default, with the audio or RTTM")
    args = parser.parse_args()
    if args.rttm or rttm_files(args.audio):
        lists = conversation_lists(args.audio.resolve(), args.rttm, args.uem)
    else:
        lists = unlabelled_lists(args.audio.resolve())
    if ownership.is_untouched(args.datadir):
        ownership.remove_lists(args.datadir)
    elif ownership.checksums(args.datadir):
        raise BinshiftError(f"{args.datadir}: holds lists of yours; delete it or name another")
    lists.write(args.datadir)
    found = len(audio_files(args.audio))
    which = ", without a reference" if lists.turns is None else " that have RTTM"
    print(f"{args.datadir}: listed the {len(lists.datadir.wav)} of {found} files{which}")


if __name__ == "__main__":
    script.run(main)
