import numpy as np
import pytest

from binshift.change.binseg import MIN_LENGTH, build_tree, detect_changes
from binshift.change.online import OnlineDetector, detect_online
from binshift.change.scan import RIDGE, Scanner
from binshift.change.statistics import STATISTICS
from binshift.change.tree import GainTree
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark

ML = STATISTICS["ml"]
LOW = {"ml": 32.0, "i1": -250.0, "i2": 0.45}  # low enough to split noise too


def speakers(lengths, seed=0, dim=12, voices=None):
    rng = np.random.default_rng(seed)
    models = [(rng.normal(0, 0.6, dim), rng.uniform(0.6, 1.6, dim)) for _ in range(voices or 99)]
    models *= len(lengths)
    turns = [rng.normal(*model, (n, dim)) for n, model in zip(lengths, models, strict=False)]
    return np.concatenate(turns).astype(np.float32)


def cost(x):
    centred = x.astype(float) - x.mean(axis=0, dtype=float)
    scatter = centred.T @ centred + RIDGE * np.eye(x.shape[1])
    return len(x) * np.linalg.slogdet(scatter / len(x))[1]


def naive_split(x, name):
    """Eqs. 11 to 13, written out."""
    (length, d), whole = x.shape, cost(x)
    if length < 2 * MIN_LENGTH:
        return None, -np.inf
    candidates = range(MIN_LENGTH, length - MIN_LENGTH + 1)
    ratio, t = max((whole - cost(x[:t]) - cost(x[t:]), t) for t in candidates)
    loglog, penalty = np.log(np.log(length)), (d + d * (d + 1) / 2) * np.log(length)
    beta = 2 * loglog + d * np.log(loglog) - np.log(np.arange(1, d)).sum()
    gains = {"ml": np.sqrt(2 * loglog * ratio) - beta, "i1": ratio - penalty, "i2": ratio / penalty}
    return t, gains[name]


def naive_binseg(x, name, threshold, offset=0):
    t, gain = naive_split(x, name)
    if gain <= threshold:
        return []
    left = naive_binseg(x[:t], name, threshold, offset)
    return [*left, (offset + t, gain), *naive_binseg(x[t:], name, threshold, offset + t)]


def naive_online(x, threshold, block, leftmost):
    found, a, b = [], 0, block
    while b <= len(x):
        t, gain = naive_split(x[a:b], "ml")
        if gain <= threshold:
            b += block
            continue
        while gain > threshold:
            b = a + t
            t, gain = naive_split(x[a:b], "ml") if leftmost else (None, -np.inf)
        found.append(b)
        a, b = b, b + block
    return found + [t for t, _ in naive_binseg(x[a:], "ml", threshold, a)]


@pytest.mark.parametrize("name", STATISTICS)
def test_the_tree_equals_the_naive_recursion(name):
    x = speakers([150, 61, 333, 90, 207], seed=1)
    nodes = build_tree(x, STATISTICS[name], LOW[name]).nodes
    positions, gains = zip(*naive_binseg(x, name, LOW[name]), strict=True)
    assert len(positions) > 4
    assert nodes["position"].tolist() == list(positions)
    np.testing.assert_allclose(nodes["gain"], gains, rtol=1e-6)


@pytest.mark.parametrize(("start", "end"), [(0, 1300), (7, 33), (16, 528), (95, 1297), (640, 667)])
@pytest.mark.parametrize("dim", [1, 12, 20])
def test_every_candidate_is_exact(start, end, dim):
    x = speakers([500, 800], dim=dim) * 10 + 1000
    x[600:700] = x[600]  # digital silence
    scanner = Scanner(x, MIN_LENGTH)
    scanner.grow_heads(start, end)
    scanner.grow_tails(start, end)
    heads = [cost(x[start:t]) for t in range(start + 1, end + 1)]
    tails = [cost(x[t:end]) for t in range(start, end)]
    np.testing.assert_allclose(scanner._head[start + 1 : end + 1], heads, atol=1e-3)
    np.testing.assert_allclose(scanner._tail[start:end], tails, atol=1e-3)


@pytest.mark.parametrize("window", [1500, 66_000])
@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("seed", range(3))
def test_cutting_the_tree_equals_a_fresh_run(name, seed, window):
    x = speakers(np.random.default_rng(seed).integers(30, 400, 30), seed)
    tree = build_tree(x, STATISTICS[name], LOW[name], window=window)
    for threshold in np.quantile(tree.nodes["gain"], [0.1, 0.3, 0.5, 0.7, 0.9, 1]):
        fresh = detect_changes(x, STATISTICS[name], threshold, window=window)
        assert tree.cut(threshold).tolist() == fresh.tolist()


@pytest.mark.parametrize("lengths", [[300, 300, 300], [300]])
def test_a_tree_survives_an_archive_and_refuses_a_lower_threshold(tmp_path, lengths):
    tree = build_tree(speakers(lengths), ML, 50)
    write_ark(tmp_path / "trees.ark", {"a": tree.to_matrix()})
    read = GainTree.from_matrix(dict(read_ark(tmp_path / "trees.ark"))["a"])
    assert read.nodes.tolist() == tree.nodes.tolist()
    assert len(read.cut(50)) == len(lengths) - 1
    with pytest.raises(BinshiftError, match="built at K = 50"):
        read.cut(49)


@pytest.mark.parametrize("turn", [200, 207, 250])  # on the seams and off them
def test_windows_find_each_change_once(turn):
    rng = np.random.default_rng(0)
    x = rng.normal(0, 50, (100, 12)).repeat(turn, axis=0) + rng.normal(size=(100 * turn, 12))
    assert detect_changes(x, ML, 50, window=2400).tolist() == list(range(turn, len(x), turn))


def test_a_tree_may_be_deeper_than_the_recursion_limit():
    x = np.random.default_rng(0).normal(size=(1200 * 15, 1))
    x += 50 * (np.arange(len(x)) // 15 % 2)[:, None]
    assert detect_changes(x, STATISTICS["i1"], -15).size >= 1199


def test_digital_silence_is_one_segment():
    x = np.concatenate([np.zeros((30_000, 12)), speakers([400]) * 10 + 30, np.zeros((30_000, 12))])
    assert detect_changes(x, ML, 50).tolist() == [30_000, 30_400]


@pytest.mark.parametrize("length", [0, 1, 25, 26, 5000])
def test_constant_or_tiny_input_has_no_change(length):
    x = np.full((length, 12), 3.3, np.float32)
    assert detect_changes(x, ML, 20).size == 0
    assert detect_online(x, OnlineDetector(ML, 20, 100)).size == 0


@pytest.mark.parametrize("leftmost", [True, False])
def test_online_follows_zdanskys_steps(leftmost):
    x = speakers([90, 70, 420, 60, 80, 200, 60, 70], seed=2)
    found = detect_online(x, OnlineDetector(ML, 38, 250, leftmost))
    assert len(found) > 3
    assert found[:, 0].tolist() == naive_online(x, 38, 250, leftmost)


@pytest.mark.parametrize("chunk", [1, 37, 1000])
def test_online_decides_when_it_says_whatever_the_chunks(chunk):
    x = speakers([300, 200, 900, 150, 400, 100])
    detector, found = OnlineDetector(ML, 50, 300), []
    for start in range(0, len(x), chunk):
        for decision in detector.push(x[start : start + chunk]):
            assert start < decision.decided <= start + chunk
            found.append(decision)
    found += detector.finish()
    assert found == list(map(tuple, detect_online(x, OnlineDetector(ML, 50, 300))))


def test_the_online_window_stays_bounded_and_still_finds_the_next_change():
    detector = OnlineDetector(ML, 60, 6000)
    rng = np.random.default_rng(0)
    for _ in range(20):
        assert not detector.push(rng.normal(size=(6000, 12)))
        assert len(detector._features) <= 72_000
    assert detector.push(rng.normal(3, 1, size=(6000, 12)))[0].position == 120_000
