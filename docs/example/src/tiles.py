"""Map tiles. ADR-001 chose their format."""

TILE_FORMAT = "vector"

# EVID-001 measured 40 MB at this zoom level. Each further level has four times as many tiles.
MAX_ZOOM = 14


def tile_path(zoom: int, x: int, y: int) -> str:
    """Returns the path of the stored tile that covers this one. The device enlarges it if needed."""
    extra_levels = max(0, zoom - MAX_ZOOM)
    scale = 2**extra_levels
    return f"{TILE_FORMAT}/{zoom - extra_levels}/{x // scale}/{y // scale}"
