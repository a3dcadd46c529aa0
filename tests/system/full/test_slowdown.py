"""Tests that etc/adaptive.cfg lowers the slowdown as documented, on four whole logs that are read from
LANAI_REFERENCE."""
import statistics
import unittest

from bench import slowdown


@unittest.skipUnless(slowdown.TRACES.is_dir(), f"{slowdown.TRACES} is not there, so the slowdown is not checked")
class Slowdown(unittest.TestCase):
    def test_adaptive_cuts_easys_slowdown_with_similar_longest_wait_and_utilisation(self):
        results = slowdown.compare()
        self.assertLessEqual(statistics.geometric_mean(slowdown.ratios(results, "mean_bounded_slowdown")), 0.42)
        self.assertLessEqual(max(slowdown.ratios(results, "max_wait")), 1.5)
        for easy, adaptive in results.values():
            self.assertEqual(adaptive["jobs"], easy["jobs"])
            self.assertAlmostEqual(adaptive["utilisation"], easy["utilisation"], delta=0.005)
