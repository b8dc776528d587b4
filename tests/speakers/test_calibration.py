import numpy as np
from scipy.optimize import minimize

from binshift.embedding.backend import Backend
from binshift.embedding.speaker_model import SpeakerModel
from binshift.speakers.calibration import read_calibration, write_calibration
from binshift.speakers.embeddings import BandEmbeddings, concatenate
from binshift.speakers.verification import Verifier, trial_features
from binshift.training import calibration as training

DIM = 24


def test_wccn_shrinks_the_session_and_the_weights_maximise_the_likelihood(tmp_path):
    rng = np.random.default_rng(0)
    people, backend = rng.normal(size=(20, DIM)), Backend(np.zeros(DIM), np.eye(DIM), None)

    def session(numbers):
        """Sessions differ along the first dimension."""
        rooms = 4 * rng.normal(size=(len(numbers), 1, 1)) * np.eye(DIM)[0]
        vectors = people[numbers, None] + rooms + 2 * rng.normal(size=(len(numbers), 6, DIM))
        return {
            str(n): BandEmbeddings(own, own, np.full(6, rng.random() < 0.3), rng.uniform(1, 3, 6))
            for n, own in zip(numbers, vectors, strict=True)
        }

    sessions = [session(rng.choice(20, rng.integers(1, 5), False)) for _ in range(50)]
    trials = list(training.draw_trials(sessions, [session(np.arange(20))], 1, rng))
    model = SpeakerModel(None, backend, None, None, None)
    write_calibration(tmp_path, training.fit_calibration(sessions, trials, lambda _: model))
    fitted = read_calibration(tmp_path)
    gains = np.linalg.norm(fitted.wide_wccn, axis=0)
    assert gains[0] < gains[1:].min() / 1.5

    verifier, rows, signs = Verifier(backend, backend, None), [], []
    for sides in filter(all, trials):
        sets = (verifier.speaker_set(concatenate([row for _, row in side])) for side in sides)
        rows += zip(*map(np.ravel, np.broadcast_arrays(*trial_features(*sets))), strict=True)
        signs += [1 if a == b else -1 for a, _ in sides[0] for b, _ in sides[1]]
    x = np.array(rows, float) * np.array(signs)[:, None]

    def loss(weights):
        return np.logaddexp(0, -x @ weights).sum() + training._RIDGE / 2 * weights @ weights

    assert loss(fitted.plain_weights) < minimize(loss, np.zeros(x.shape[1])).fun + 1e-3
