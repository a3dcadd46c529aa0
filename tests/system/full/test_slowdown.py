"""Tests that etc/adaptive.cfg lowers the slowdown and that start ranges hold as documented, on four whole logs that
are read from LANAI_REFERENCE."""
import statistics
import unittest

from bench import slowdown


@unittest.skipUnless(slowdown.TRACES.is_dir(), f"{slowdown.TRACES} is not there, so the slowdown is not checked")
class Slowdown(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.results = slowdown.compare()

    def test_the_9_in_10_time_holds_and_is_sooner_than_the_bound_from_past_waits(self):
        for name, reports in self.results.items():
            for report in reports:
                self.assertTrue(0.87 <= report["learned"]["held"] <= 0.95, (name, report["learned"]))
                self.assertLess(report["learned"]["median"], report["past"]["median"], name)

    def test_adaptive_cuts_easys_slowdown_at_no_cost_to_wide_jobs_or_utilisation(self):
        results = self.results
        self.assertLessEqual(statistics.geometric_mean(slowdown.ratios(results, "mean_bounded_slowdown")), 0.38)
        self.assertLessEqual(statistics.geometric_mean(slowdown.ratios(results, "wide_wait")), 1.05)
        self.assertLessEqual(max(slowdown.ratios(results, "max_wait")), 1.25)
        for easy, adaptive in results.values():
            self.assertEqual(adaptive["jobs"], easy["jobs"])
            self.assertAlmostEqual(adaptive["utilisation"], easy["utilisation"], delta=0.005)
