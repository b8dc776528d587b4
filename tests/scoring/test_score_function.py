import pytest

import binshift

TURNS = [(0, 4, "ann"), (4, 10, "bob")]


def test_turns_may_be_plain_tuples():
    assert binshift.score(TURNS, [(0, 10, "x")]).errors.der == pytest.approx(40)
    assert binshift.score(TURNS, [(0, 10, "x")], uem=[(5, 9)]).errors.der == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"system": {"call": TURNS}}, "one recording's list"),
        ({"system": "call.rttm"}, "one recording's list"),
        ({"system": [(5, 2, "x")]}, "start <= end"),
        ({"collar": -0.25}, "collar"),
        ({"collar": float("nan")}, "collar"),
        ({"uem": [(9, 5)]}, "UEM"),
    ],
)
def test_what_would_give_a_wrong_score_is_refused(arguments, cause):
    with pytest.raises(binshift.BinshiftError, match=cause):
        binshift.score(TURNS, **{"system": TURNS} | arguments)
