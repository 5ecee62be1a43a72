#include <algorithm>

#include "io/gdal/osm_reader.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/raster_reader.hpp"
#include "io/gdal/shapes.hpp"
#include "io/named_table.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

namespace fs = std::filesystem;

const io::ColumnNames east_names{"lon", "lng", "long", "longitude", "x", "easting"};
const io::ColumnNames north_names{"lat", "latitude", "y", "northing"};

/// From values that lie point by point.
HostArray by_value(const std::vector<double>& values, std::size_t points) {
    return HostArray::copy_of(
        HostView(values, {points, values.size() / std::max<std::size_t>(points, 1)})
            .swap_axes(0, 1));
}

bool looks_like_degrees(const std::vector<Point>& points) {
    return std::none_of(points.begin(), points.end(),
                        [](Point p) { return std::abs(p.x) > 360 || std::abs(p.y) > 90; });
}

void read_point_table(PointSet& set, const io::NamedTable& table, const PointRequest& request) {
    const io::TableHeader& header = table.header();
    const std::string& given = request.options.crs;
    // OSMnx saves both pairs.
    const bool plain = !given.empty() && header.find({"x"}) && header.find({"y"});
    const std::size_t east = *(plain ? header.find({"x"}) : header.find(east_names));
    const std::size_t north = *(plain ? header.find({"y"}) : header.find(north_names));
    // pandas saves an index without a name.
    const auto id = request.nodes ? header.find({"id", "osmid", "node_id", "nodeid", "node", ""})
                                  : header.find({"id", "osmid"});
    std::vector<std::size_t> columns;
    for (const std::string& name : request.values) {
        columns.push_back(table.column(name));
    }
    set.points.resize(table.size());
    set.ids.resize(id ? table.size() : 0);
    std::vector<double> values(table.size() * columns.size());
    table.for_each_row([&](std::size_t index, const io::NamedTable::Row& row) {
        set.points[index] = {row.number(east), row.number(north)};
        if (request.nodes && !std::isfinite(set.points[index].x + set.points[index].y)) {
            row.fail(std::isfinite(set.points[index].x) ? north : east, "is no coordinate");
        }
        if (id) {
            set.ids[index] = io::cell_text(row.cell(*id));
        }
        for (std::size_t value = 0; value < columns.size(); ++value) {
            if (std::isinf(values[index * columns.size() + value] = row.number(columns[value]))) {
                row.fail(columns[value], "is infinite");
            }
        }
    });
    set.values = by_value(values, table.size());
    const bool named_degrees =
        lower_case(header.names[north]).starts_with("lat") && looks_like_degrees(set.points);
    set.crs = given.empty() ||
                      (named_degrees && !io::gdal::kind_of_crs(given, set.path.string()).geographic)
                  ? degrees_crs
                  : given;
    if (given.empty() &&
        std::none_of(set.points.begin(), set.points.end(),
                     [](Point p) { return std::abs(p.y) <= 90; }) &&
        !set.points.empty()) {
        refuse("its coordinates are not degrees; check the CRS, and give it with --crs");
    }
}

void read_point_layer(PointSet& set, io::gdal::VectorLayer layer, const PointRequest& request) {
    set.crs = crs_or_given(layer.crs(), request.options, set.path);
    const std::optional<int> id =
        layer.find_field("id") ? layer.find_field("id") : layer.find_field("osmid");
    std::vector<int> fields;
    for (const std::string& name : request.values) {
        fields.push_back(layer.field(name));
    }
    std::vector<double> values;
    while (layer.next()) {
        set.points.push_back(io::gdal::centroid_of(layer.geometry()));
        if (id) {
            set.ids.push_back(layer.text(*id));
        }
        for (const int field : fields) {
            const std::optional<double> value = layer.number(field);
            if (!value || std::isinf(*value)) {
                layer.fail(field, "is not a finite number");
            }
            values.push_back(*value);
        }
    }
    set.values = by_value(values, set.points.size());
}

/// OpenStreetMap puts ';' between the values of one key.
bool has_tag_value(std::string_view values, std::string_view wanted) {
    const std::vector<std::string_view> each = split(values, ';');
    return values == wanted || std::any_of(each.begin(), each.end(), [&](std::string_view value) {
               return trim(value) == wanted;
           });
}

void read_osm_places(PointSet& set, const PointRequest& request) {
    require(!request.tag.empty(),
            "is an OpenStreetMap extract, whose points and areas `isochrone access` picks with "
            "--tag KEY or --tag KEY=VALUE, as in --tag amenity=school");
    const std::size_t equals = request.tag.find('=');
    std::vector<std::string> keys{request.tag.substr(0, equals)};
    keys.insert(keys.end(), request.values.begin(), request.values.end());
    std::vector<double> values;
    std::size_t unreadable = 0;
    const auto take = [&](void* geometry, std::span<const std::string_view> tags) {
        if (equals == std::string::npos || has_tag_value(tags[0], request.tag.substr(equals + 1))) {
            set.points.push_back(io::gdal::centroid_of(geometry));
            for (const std::string_view text : tags.subspan(1)) {
                const double value = parse_double(trim(text)).value_or(NAN);
                values.push_back(std::isfinite(value) ? value : NAN);
                unreadable += !text.empty() && !std::isfinite(value) ? 1 : 0;
            }
        }
    };
    io::gdal::read_osm(set.path, io::gdal::OsmShapes::points_and_areas, keys, take);
    require(!set.points.empty(), "has no point or area with the tag '", request.tag, '\'');
    set.crs = degrees_crs;
    set.tagged = true;
    set.values = by_value(values, set.points.size());
    for (std::size_t value = 0; value < request.values.size(); ++value) {
        const std::span<const double> own = set.values.select(0, value).values<double>();
        require(
            std::any_of(own.begin(), own.end(), [](double number) { return !std::isnan(number); }),
            "none of its places has a number under the key '", request.values[value], '\'');
    }
    set.remark =
        unreadable == 0 ? "" : concat(unreadable, " values are not numbers, and count as missing");
}

void read_raster_places(PointSet& set, const PointRequest& request) {
    const io::StoredArray file = open_map(set.path);
    const MapGrid grid =
        grid_of_raster(set.path, file.reader.shape(), file.metadata, request.options);
    require(grid.height * grid.width <= max_locations, "it has ", grid.height * grid.width,
            " cells; the limit is ", max_locations);
    std::vector<std::string> names(file.reader.extent(2));
    for (std::size_t band = 0; band < names.size(); ++band) {
        names[band] =
            band < file.metadata.bands.size() ? file.metadata.bands[band].description : "";
        names[band] = names[band].empty() ? concat("band_", band + 1) : names[band];
    }
    const HostArray pixels = file.reader.read_all();
    std::vector<HostArray> planes;
    for (std::size_t at = 0; at < (request.values.empty() ? names.size() : request.values.size());
         ++at) {
        const std::size_t band =
            request.values.empty()
                ? at
                : std::find(names.begin(), names.end(), request.values[at]) - names.begin();
        require(band < names.size(), "has no band '",
                request.values.empty() ? "" : request.values[at], "', only ", join(names, ", "));
        if (!request.values.empty() || band >= file.metadata.bands.size() ||
            file.metadata.bands[band].colour != "Alpha") {
            planes.push_back(band_values(file, pixels, band));
            set.value_names.push_back(names[band]);
        }
    }
    std::vector<double> values;
    for (std::size_t row = 0; row < grid.height; ++row) {
        const std::vector<Point> centres = grid.centres({{row, 0}, {1, grid.width}}, grid.crs);
        for (std::size_t column = 0; column < grid.width; ++column) {
            const auto value_in = [&](const HostArray& plane) {
                return static_cast<const double*>(plane.data())[row * grid.width + column];
            };
            if (std::any_of(planes.begin(), planes.end(),
                            [&](const HostArray& plane) { return !std::isnan(value_in(plane)); })) {
                set.points.push_back(centres[column]);
                std::transform(planes.begin(), planes.end(), std::back_inserter(values), value_in);
            }
        }
    }
    set.crs = grid.crs;
    set.values = by_value(values, set.points.size());
}

/// "graph.gpkg:nodes"
std::pair<fs::path, std::string> file_and_layer(const fs::path& path) {
    const std::string text = path.string();
    const std::size_t colon = text.rfind(':');
    std::error_code ignored;
    if (colon != std::string::npos && !fs::exists(path, ignored) &&
        fs::exists(text.substr(0, colon), ignored)) {
        return {text.substr(0, colon), text.substr(colon + 1)};
    }
    return {path, ""};
}

void read_any_points(PointSet& set, const std::string& layer, const PointRequest& request) {
    const io::Specimen specimen = specimen_of_input(set.path);
    if (io::gdal::is_osm(specimen)) {
        read_osm_places(set, request);
    } else if (const auto header = io::find_header(specimen, east_names, north_names)) {
        read_point_table(set, {set.path, *header, request.options.encoding}, request);
    } else if (io::gdal::Dataset dataset =
                   is_tiff(specimen) ? nullptr : io::gdal::open_if_vector(set.path)) {
        read_point_layer(set, {set.path, std::move(dataset), layer, "nodes"}, request);
    } else {
        require(specimen.head.empty() || io::find_format(specimen, io::Role::image) != nullptr,
                "is not a table with the columns x,y or lon,lat, a vector layer or a raster");
        read_raster_places(set, request);
    }
}

} // namespace

std::string PointSet::id(std::size_t index) const {
    return ids.empty() ? concat(index) : ids[index];
}

std::string crs_or_given(const std::string& own, const io::TravelOptions& options,
                         const fs::path& path) {
    if (own.empty() && options.crs.empty()) {
        throw FileError(path.string(), "has no CRS; give it with --crs");
    }
    return own.empty() ? options.crs : own;
}

PointSet read_points(const fs::path& path, const PointRequest& request) {
    const std::pair<fs::path, std::string> named = file_and_layer(path);
    PointSet set{named.first};
    blaming(set.path, [&] {
        read_any_points(set, named.second, request);
        require(!set.points.empty(), "holds no points");
    });
    if (set.value_names.empty()) {
        set.value_names = request.values;
    }
    if (set.value_names.empty()) {
        set.value_names = {"places"};
        set.values =
            HostArray::copy_of({std::vector<double>(set.points.size(), 1), {1, set.points.size()}});
    }
    return set;
}

} // namespace powertrain::isochrone
