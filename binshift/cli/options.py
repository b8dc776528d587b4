"""The options that several commands share."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from binshift.model import Model


def counting_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser, accurate: bool = True) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        type=Path,
        metavar="DIR",
        help="from `binshift tune` or the recipe (default: bundled)",
    )
    if not accurate:
        parser.set_defaults(accurate=False, embedder=None, segmenter=None)
        return
    group.add_argument(
        "--accurate", action="store_true", help="use pretrained networks (the `accurate` extra)"
    )
    for option, job in (("--embedder", "speaker"), ("--segmenter", "speech and overlap")):
        text = f"the {job} network: a file, a folder or a hub name (implies --accurate)"
        group.add_argument(option, metavar="ONNX", help=text)


def load_chosen_model(args: argparse.Namespace) -> Model:
    from binshift.api.models import open_model

    return open_model(args.model, args.accurate, args.embedder, args.segmenter)


def add_channel_option(
    parser: argparse.ArgumentParser, each: bool = False, kind: str = "channel"
) -> None:
    """`kind` is channel or track."""

    def choice(text: str) -> int | str:
        return "each" if each and text.lower() == "each" else counting_number(text)

    text = f"use only {kind} N, counting from 1 (default: mix them)"
    parser.add_argument(
        f"--{kind}",
        type=choice,
        metavar="N|each" if each else "N",
        help=text + f"; `each` makes every {kind} one speaker" * each,
    )


def add_known_options(parser: argparse._ActionsContainer, save: bool = True) -> None:
    text = "name the people of whom DIR has a clip NAME.EXT, or clips in NAME/"
    parser.add_argument("--known", type=Path, metavar="DIR", help=text)
    if save:
        text = "add a sample of each new person to DIR; those already there count as known"
        parser.add_argument("--save-voices", type=Path, metavar="DIR", help=text)


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    text = "use at most N cores (default: all that the process may use)"
    parser.add_argument("-j", "--jobs", type=counting_number, metavar="N", help=text)


def add_overwrite_option(parser: argparse._ActionsContainer) -> None:
    text = "also replace files that binshift didn't write, or that were edited since"
    parser.add_argument("--overwrite", action="store_true", help=text)
