"""Random damage to text, for fuzzing its readers."""

PIECES = [*' \n\t;:.,-09e{}[]"<>\0\ufeff٣²', "nan", "1e999", "9" * 30, "-->", "null", "\\ud83d"]


def damage(text, rng):
    start = rng.randrange(len(text))
    return text[:start] + rng.choice(["", *PIECES]) + text[start + rng.choice([0, 0, 1, 2, 9]) :]
