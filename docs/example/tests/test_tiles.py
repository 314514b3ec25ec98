import unittest

from src.tiles import tile_path


class TileTests(unittest.TestCase):
    def test_tiles_are_vector_tiles(self) -> None:
        self.assertEqual(tile_path(10, 5, 7), "vector/10/5/7")

    def test_a_closer_view_reuses_a_stored_tile(self) -> None:
        self.assertEqual(tile_path(16, 40, 83), "vector/14/10/20")
