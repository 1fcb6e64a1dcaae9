"""Maps, drawn on the server as SVG from Natural Earth's outlines. Each goes to a template in `explorer/maps/`."""

from direct_indexing.explorer.maps.locations import activity_map, country_map
from direct_indexing.explorer.maps.world import world_map

__all__ = ["activity_map", "country_map", "world_map"]
