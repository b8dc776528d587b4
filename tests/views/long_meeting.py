"""Four hours, 30 speakers and 40,000 words."""

import numpy as np

from binshift.turns import Turn

DURATION = 4 * 3600


def long_meeting(num_turns=5000):
    """Turns, confidences and passages."""
    rng = np.random.default_rng(0)
    cuts = np.sort(rng.choice(DURATION * 100, num_turns + 1, replace=False)) / 100
    names = [f"speaker{number}" for number in rng.integers(1, 31, num_turns)]
    turns = list(map(Turn, cuts[:-1].tolist(), cuts[1:].tolist(), names, strict=True))
    passages = [(*turn, f"these are the words of turn number {n}.") for n, turn in enumerate(turns)]
    return turns, rng.beta(8, 0.5, num_turns), passages
