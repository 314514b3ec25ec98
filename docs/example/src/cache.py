"""The tile cache of RFC-001. It keeps whole regions, so that maps work offline (PRD-001)."""


class TileCache:
    def __init__(self, capacity_mb: int) -> None:
        self.capacity_mb = capacity_mb
        self.active_region: str | None = None  # the region of the route that the hiker is following
        self.sizes_mb: dict[str, int] = {}  # by region, least recently used first

    def use(self, region: str) -> None:
        self.sizes_mb[region] = self.sizes_mb.pop(region)

    def add(self, region: str, size_mb: int) -> None:
        """Stores a region. If there is no room, evicts the least recently used regions first."""
        kept = {name: size for name, size in self.sizes_mb.items() if name != region}
        # Never evict the active region. EVID-002 found that bug.
        evictable = [name for name in kept if name != self.active_region]
        while sum(kept.values()) + size_mb > self.capacity_mb:
            if not evictable:
                raise ValueError(f"There is no room for {region}.")
            del kept[evictable.pop(0)]
        self.sizes_mb = kept | {region: size_mb}
