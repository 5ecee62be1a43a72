"""The files that docs/accessibility.md names: a town of 6 x 6 crossings."""

import numpy as np

from powertrain import io

PLACE = (24.9, 0.002, 0, 60.11, 0, -0.001)


def make_files(folder):
    nodes = [(24.901 + 0.002 * (n % 6), 60.1045 + 0.001 * (n // 6)) for n in range(36)]
    lines = [range(6 * k, 6 * k + 6) for k in range(6)] + [range(k, 36, 6) for k in range(6)]
    tags = '<tag k="shop" v="bakery"/><tag k="amenity" v="school"/>'
    osm = [
        f'<node id="{n + 1}" lon="{x:.4f}" lat="{y:.4f}">{tags * (n % 5 == 0)}</node>'
        for n, (x, y) in enumerate(nodes)
    ]
    for number, line in enumerate(lines, 1):
        stops = "".join(f'<nd ref="{n + 1}"/>' for n in line)
        osm.append(f'<way id="{number}">{stops}<tag k="highway" v="residential"/></way>')
    (folder / "city.pbf").write_text(f'<osm version="0.6">{"".join(osm)}</osm>')

    points = "".join(f"{n},{x},{y},{n % 4},{n}\n" for n, (x, y) in enumerate(nodes))
    for name in ("nodes", "homes", "clinics"):
        (folder / f"{name}.csv").write_text("id,lon,lat,beds,people\n" + points)
    edges = "".join(f"{u},{u + line.step},60\n" for line in lines for u in line[:-1])
    (folder / "edges.csv").write_text("u,v,travel_time\n" + edges)
    for name, value in (("friction", 0.012), ("people", 9)):
        metadata = io.RasterMetadata(crs="EPSG:4326", geotransform=PLACE)
        io.write_raster(folder / f"{name}.tif", np.full((6, 6), value, np.float32), metadata)
