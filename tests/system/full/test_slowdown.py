"""What etc/adaptive.cfg promises, on four whole logs that the project may not hold."""
import statistics
import unittest

from bench import slowdown


@unittest.skipUnless(slowdown.TRACES.is_dir(), f"{slowdown.TRACES} is not there, so the slowdown is not checked")
class Slowdown(unittest.TestCase):
    def test_it_is_far_below_easys_at_no_great_cost(self):
        results = slowdown.compare()
        self.assertLessEqual(statistics.geometric_mean(slowdown.ratios(results, "mean_bounded_slowdown")), 0.42)
        self.assertLessEqual(max(slowdown.ratios(results, "max_wait")), 1.5)
        for easy, adaptive in results.values():
            self.assertEqual(adaptive["jobs"], easy["jobs"])
            self.assertAlmostEqual(adaptive["utilisation"], easy["utilisation"], delta=0.005)
