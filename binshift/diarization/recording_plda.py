"""PLDA with spherical covariances, for the subsegments of one recording.

A speaker is drawn from N(0, between). A subsegment of t seconds has weight w = t / within, and the
weighted mean of a cluster of total weight W is drawn from N(speaker, 1/W + drift), where
`drift` is the within-speaker variance that no amount of speech averages out.
"""

import numpy as np

from binshift.clustering.agglomerative import ahc
from binshift.clustering.labels import mean_by_label, renumber, sum_by_label
from binshift.clustering.linkages import MatrixLinkage
from binshift.clustering.llr import mean_variances, spherical_llrs
from binshift.clustering.neighbours import score_blocks
from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import Floats, Ints, Mask, unit
from binshift.diarization.settings import RecordingPldaSettings
from binshift.diarization.subsegments import Subsegments


class RecordingPlda:
    def __init__(
        self, subsegments: Subsegments, settings: RecordingPldaSettings, labels: Ints | None = None
    ) -> None:
        """With labels, the centre is the speakers' mean, so that the talkative don't own it."""
        self.settings, self.weights = settings, subsegments.seconds / settings.within
        points, weights = subsegments.vectors, self.weights
        if labels is not None:
            points = mean_by_label(points, labels, weights)
            weights = 1 / (settings.between + self._variances(labels))
        centre = settings.centring * np.average(points, axis=0, weights=weights)
        self.vectors = unit(np.subtract(subsegments.vectors, centre, dtype=np.float32))
        self.switch_costs = (
            settings.continuity * subsegments.joined * (-subsegments.changing).clip(0)
        )

    def merge(self, labels: Ints, threshold: float, fewest: int = 1) -> Ints:
        """AHC with the LLR of one speaker against two as its linkage."""
        return ahc(MatrixLinkage(self._llrs, in_rounds=True), labels, threshold, fewest).cut()

    def reassign(self, labels: Ints) -> Ints:
        """Viterbi gives each subsegment to the cluster whose other subsegments predict it best."""
        return renumber(viterbi(self.log_likelihoods(labels), self.switch_costs))

    def log_likelihoods(self, labels: Ints) -> Floats:
        """(subsegments, clusters): each vector's density, given a cluster's other vectors."""
        sums = sum_by_label(self.vectors, labels, self.weights)
        totals = np.bincount(labels, self.weights).astype(float)
        result = np.empty((len(labels), len(sums)), np.float32)
        for rows, dots in score_blocks(self.vectors, sums):
            members = labels[rows, None] == np.arange(len(sums))
            result[rows] = self._held_out(dots, self.weights[rows, None], members, sums, totals)
        return result

    def _held_out(
        self, dots: Floats, weights: Floats, members: Mask, sums: Floats, totals: Floats
    ) -> Floats:
        s, own = self.settings, weights * members
        rest = np.maximum(totals - own, 1e-3)
        precision = 1 / mean_variances(rest, s.drift)
        posterior_variance = 1 / (1 / s.between + precision)
        scale = posterior_variance * precision / rest  # from a cluster's sum to its posterior mean
        squares = (sums * sums).sum(axis=1) - 2 * own * dots + own**2
        distances = 1 - 2 * scale * (dots - own) + scale**2 * squares
        return self._log_density(distances, posterior_variance + s.drift + 1 / weights)

    def new_speaker_log_likelihoods(self) -> Floats:
        """Each vector's density under the prior: N(0, between + drift + 1/w)."""
        return self._log_density(
            1.0, self.settings.between + self.settings.drift + 1 / self.weights
        )

    def _log_density(self, squared_distances: Floats | float, variances: Floats) -> Floats:
        return -self.settings.dimension / 2 * (squared_distances / variances + np.log(variances))

    def _llrs(self, labels: Ints) -> Floats:
        means, s = mean_by_label(self.vectors, labels, self.weights), self.settings
        variances = self._variances(labels)
        return spherical_llrs(means @ means.T, variances, float(s.between), float(s.dimension))

    def _variances(self, labels: Ints) -> Floats:
        return mean_variances(np.bincount(labels, self.weights), self.settings.drift)
