"""The options for known people, which several commands share."""

import argparse
from pathlib import Path


def add_known_options(parser: argparse._ActionsContainer, save: bool = True) -> None:
    text = "name the people of whom DIR has a clip NAME.EXT, or clips in NAME/"
    parser.add_argument("--known", type=Path, metavar="DIR", help=text)
    if save:
        text = "add a sample of each new person to DIR; those already there count as known"
        parser.add_argument("--save-voices", type=Path, metavar="DIR", help=text)
