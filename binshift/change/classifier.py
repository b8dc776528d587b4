"""The change classifier's file in a model. It maps a boundary's features to log-odds."""

from pathlib import Path

from binshift.neural import classifier

FILE_NAME = "change_judge.ark"


def read_classifier(folder: Path) -> classifier.Classifier:
    return classifier.read_classifier(folder / FILE_NAME)
