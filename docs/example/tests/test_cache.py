import unittest

from src.cache import TileCache


class CacheTests(unittest.TestCase):
    def setUp(self) -> None:
        self.cache = TileCache(capacity_mb=100)
        self.cache.add("alps", 40)
        self.cache.add("coast", 40)

    def test_eviction_removes_the_least_recently_used_region(self) -> None:
        self.cache.use("alps")
        self.cache.add("forest", 40)
        self.assertEqual(list(self.cache.sizes_mb), ["alps", "forest"])

    def test_eviction_keeps_the_active_region(self) -> None:
        self.cache.active_region = "alps"
        self.cache.add("forest", 40)
        self.assertIn("alps", self.cache.sizes_mb)

    def test_a_region_that_does_not_fit_evicts_nothing(self) -> None:
        with self.assertRaises(ValueError):
            self.cache.add("continent", 500)
        self.assertEqual(list(self.cache.sizes_mb), ["alps", "coast"])
