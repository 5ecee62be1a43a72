#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "io/gdal/osm_reader.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/shapes.hpp"
#include "io/named_table.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "pipeline/isochrone/gdal/access/node_table.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

namespace fs = std::filesystem;
using io::Direction;

/// What a line or a row says besides its course.
struct StreetRules {
    /// 1 for only as drawn, -1 for only against that, and 0 for both ways.
    int way = 0;
    bool tunnel = false;
    std::optional<double> seconds{};
};

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), text) != words.end();
}

Direction direction_of(const io::TravelOptions& options) {
    const bool usually_obeyed = options.mode == io::TravelMode::bike || !options.time_field.empty();
    return options.direction.value_or(usually_obeyed ? Direction::oneway : Direction::both);
}

int way_of(std::string_view oneway, Direction direction) {
    if (direction != Direction::oneway) {
        return direction == Direction::forward ? 1 : 0;
    }
    const std::string word = lower_case(trim(oneway));
    return is_one_of(word, {"yes", "y", "true", "1", "1.0"}) ? 1
           : is_one_of(word, {"-1", "-1.0"})                 ? -1
                                                             : 0;
}

/// Geofabrik's shapefiles mean "against" by T, where a logical field means "as drawn".
bool is_unclear_way(std::string_view oneway, Direction direction) {
    return direction == Direction::oneway &&
           is_one_of(lower_case(trim(oneway)), {"t", "b", "ft", "tf"});
}

constexpr std::string_view unclear_way =
    "has no single meaning; write yes, -1 or no, or give --direction both";

bool is_tunnel(std::string_view value) {
    return is_one_of(lower_case(trim(value)), {"yes", "y", "true", "t", "1", "1.0"});
}

Street street_of(std::uint32_t from, std::uint32_t to, double milliseconds,
                 const StreetRules& rules) {
    constexpr double closed = std::numeric_limits<double>::infinity();
    const double time = rounded(milliseconds);
    return {from, to, rules.way < 0 ? closed : time, rules.way > 0 ? closed : time, rules.tunnel};
}

/// Other kinds of degrees become those of WGS 84, on which distances are taken.
StreetMap map_of(std::vector<Point> nodes, const std::string& crs, const fs::path& path) {
    const bool geographic = io::gdal::kind_of_crs(crs, path.string()).geographic;
    if (geographic) {
        io::gdal::reproject(nodes, crs, degrees_crs, path.string());
    }
    return {geographic ? degrees_crs : crs,
            geographic ? Space{Ground::degrees} : space_of(crs, path), std::move(nodes)};
}

/// Gathers lines, which join where their vertices are equal.
class LineCutter {
public:
    void add_part(std::span<const Point> line) {
        for (std::size_t at = 0; at < line.size(); ++at) {
            const std::uint32_t node = node_at(line[at]);
            if (at > 0) {
                streets_.push_back({last_node_, node});
            }
            last_node_ = node;
        }
    }

    /// The rules are for the parts since the last call.
    void end_line(const StreetRules& rules) { lines_.emplace_back(streets_.size(), rules); }

    StreetMap finish(const std::string& crs, const fs::path& path, double speed) {
        StreetMap map = map_of(std::move(nodes_), crs, path);
        for_runs(lines_.size(), [&](std::size_t begin, std::size_t end) {
            for (std::size_t line = begin; line < end; ++line) {
                const std::size_t first = line == 0 ? 0 : lines_[line - 1].first;
                time_line(map, std::span(streets_).subspan(first, lines_[line].first - first),
                          lines_[line].second, speed);
            }
        });
        map.streets = std::move(streets_);
        return map;
    }

private:
    static void time_line(const StreetMap& map, std::span<Street> streets, const StreetRules& rules,
                          double speed) {
        double whole = 0;
        for (Street& street : streets) {
            street.forth =
                distance(map.space(map.nodes[street.from]), map.space(map.nodes[street.to]));
            whole += street.forth;
        }
        for (Street& street : streets) {
            const double metres = street.forth;
            street =
                street_of(street.from, street.to,
                          rules.seconds ? *rules.seconds * 1000 * metres / (whole > 0 ? whole : 1)
                                        : metres * 3600 / speed,
                          rules);
        }
    }

    std::uint32_t& slot_of(Point point) {
        const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value + 0.0); };
        std::uint64_t hash = bits(point.x) * 0x9e3779b97f4a7c15U;
        hash = (std::rotl(hash, 32) ^ bits(point.y)) * 0xbf58476d1ce4e5b9U;
        return numbers_.entry(hash ^ hash >> 32U, [&](std::uint32_t node) {
            return nodes_[node].x == point.x && nodes_[node].y == point.y;
        });
    }

    std::uint32_t node_at(Point point) {
        require(std::isfinite(point.x + point.y), "has a vertex at (", point.x, ", ", point.y, ')');
        if (nodes_.size() == numbers_.room()) {
            require(nodes_.size() < max_nodes, "has over ", max_nodes,
                    " nodes, which is the limit");
            numbers_ = NodeTable(nodes_.size() + 1);
            for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
                slot_of(nodes_[node]) = node;
            }
        }
        std::uint32_t& slot = slot_of(point);
        if (slot == no_node) {
            slot = static_cast<std::uint32_t>(nodes_.size());
            nodes_.push_back(point);
        }
        return slot;
    }

    std::vector<Point> nodes_;
    NodeTable numbers_{500};
    std::vector<Street> streets_;
    /// Where each line's streets end.
    std::vector<std::pair<std::size_t, StreetRules>> lines_;
    std::uint32_t last_node_ = 0;
};

StreetMap read_osm_streets(const fs::path& path, const io::TravelOptions& options) {
    require(options.time_field.empty(), "is an OpenStreetMap extract, which has no field '",
            options.time_field, "' of times");
    const bool bike = options.mode == io::TravelMode::bike;
    enum Key { highway, own_access, access, oneway, junction, oneway_by_bike, tunnel };
    LineCutter cutter;
    const auto take = [&](void* geometry, std::span<const std::string_view> tags) {
        const bool barred =
            is_one_of(tags[own_access], {"no", "private"}) ||
            is_one_of(tags[access], {"no", "private"}) ||
            is_one_of(tags[highway], {"motorway", "motorway_link", "construction", "proposed"}) ||
            (bike && is_one_of(tags[highway], {"footway", "pedestrian", "steps"}));
        if (barred && !is_one_of(tags[own_access], {"yes", "designated", "permissive"})) {
            return;
        }
        const std::string_view way = bike && tags[oneway_by_bike] == "no" ? "no"
                                     : tags[oneway].empty() && tags[junction] == "roundabout"
                                         ? "yes"
                                         : tags[oneway];
        io::gdal::for_each_line(geometry,
                                [&](std::span<const Point> line) { cutter.add_part(line); });
        cutter.end_line({way_of(way, direction_of(options)), is_tunnel(tags[tunnel])});
    };
    io::gdal::read_osm(path, io::gdal::OsmShapes::lines,
                       {"highway", bike ? "bicycle" : "foot", "access", "oneway", "junction",
                        "oneway:bicycle", "tunnel"},
                       take);
    return cutter.finish(degrees_crs, path, speed_of(options));
}

StreetMap read_line_layer(io::gdal::VectorLayer layer, const io::TravelOptions& options) {
    const std::string crs = crs_or_given(layer.crs(), options, layer.path());
    const std::optional<int> oneway = layer.find_field("oneway");
    const std::optional<int> tunnel = layer.find_field("tunnel");
    const int seconds = options.time_field.empty() ? 0 : layer.field(options.time_field);
    LineCutter cutter;
    while (layer.next()) {
        if (layer.geometry() == nullptr) {
            continue;
        }
        const std::string other = io::gdal::for_each_line(
            layer.geometry(), [&](std::span<const Point> line) { cutter.add_part(line); });
        require(other.empty(), "feature ", layer.feature_number(), " holds a ", other,
                ", not a line");
        const std::string way = oneway ? layer.text(*oneway) : "";
        if (is_unclear_way(way, direction_of(options))) {
            layer.fail(*oneway, unclear_way);
        }
        StreetRules rules{way_of(way, direction_of(options)),
                          tunnel && is_tunnel(layer.text(*tunnel))};
        if (!options.time_field.empty()) {
            rules.seconds = layer.number(seconds).value_or(NAN);
            if (!(*rules.seconds >= 0)) {
                layer.fail(seconds, "is not a time of 0 seconds or more");
            }
        }
        cutter.end_line(rules);
    }
    return cutter.finish(crs, layer.path(), speed_of(options));
}

/// pandas writes whole numbers as 7.0 in a column that ever held a NaN.
std::string_view plain_id(std::string_view id) {
    return id.ends_with(".0") ? id.substr(0, id.size() - 2) : id;
}

/// The nodes of a table of edges, which names them by their ids, or else by their rows from 0.
class NamedNodes {
public:
    explicit NamedNodes(const PointSet& nodes)
        : nodes_(nodes), count_(nodes.points.size()), numbers_(nodes.ids.size()) {
        for (std::uint32_t node = 0; node < nodes.ids.size(); ++node) {
            if (std::exchange(entry_of(nodes.ids[node]), node) != no_node) {
                throw FileError(nodes.path.string(),
                                concat("has the node ", io::quote_cell(nodes.ids[node]), " twice"));
            }
        }
    }

    std::uint32_t find(const io::NamedTable::Row& row, std::size_t column) {
        const std::string id = io::cell_text(row.cell(column));
        const std::size_t node =
            nodes_.ids.empty() ? parse_integer(plain_id(id)).value_or(-1) : entry_of(id);
        if (node >= count_) {
            row.fail(column, concat("is no node of ", nodes_.path.string()));
        }
        return static_cast<std::uint32_t>(node);
    }

private:
    std::uint32_t& entry_of(std::string_view text) {
        const std::string_view id = plain_id(text);
        return numbers_.entry(std::hash<std::string_view>()(id),
                              [&](std::uint32_t node) { return plain_id(nodes_.ids[node]) == id; });
    }

    const PointSet& nodes_;
    std::size_t count_;
    NodeTable numbers_;
};

void require_nodes_on_map(const StreetMap& map, const PointSet& nodes) {
    for_runs(map.nodes.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t node = begin; node < end; ++node) {
            if (std::isnan(map.space(map.nodes[node])[0])) {
                throw FileError(nodes.path.string(),
                                concat("the node ", io::quote_cell(nodes.id(node)),
                                       " has no place on the map; check the CRS"));
            }
        }
    });
}

StreetMap read_edge_table(const fs::path& path, const io::TableHeader& found,
                          const io::TravelOptions& options) {
    PointSet nodes;
    std::optional<NamedNodes> names;
    std::optional<io::NamedTable> edges;
    parallel_for(2, [&](std::size_t task) {
        if (task == 0) {
            nodes = read_points(options.nodes, {.options = options, .nodes = true});
            names.emplace(nodes);
        } else {
            edges.emplace(path, found, options.encoding);
        }
    });
    StreetMap map = map_of(std::move(nodes.points), nodes.crs, nodes.path);
    require_nodes_on_map(map, nodes);
    const io::NamedTable& table = *edges;
    const io::TableHeader& header = table.header();
    const std::size_t from = *header.find({"u", "from"});
    const std::size_t to = *header.find({"v", "to"});
    const auto oneway = header.find({"oneway"});
    const auto tunnel = header.find({"tunnel"});
    const bool timed = !options.time_field.empty();
    const auto measure =
        timed ? table.column(options.time_field) : header.find({"length", "distance"});
    map.streets.resize(table.size());
    table.for_each_row([&](std::size_t index, const io::NamedTable::Row& row) {
        const std::uint32_t first = names->find(row, from);
        const std::uint32_t second = names->find(row, to);
        const double amount =
            measure ? row.number(*measure)
                    : distance(map.space(map.nodes[first]), map.space(map.nodes[second]));
        if (measure && !(amount >= 0)) {
            row.fail(*measure, timed ? "is not a time of 0 seconds or more"
                                     : "is not a length of 0 m or more");
        }
        const std::string_view way = oneway ? row.cell(*oneway) : "";
        if (is_unclear_way(way, direction_of(options))) {
            row.fail(*oneway, unclear_way);
        }
        map.streets[index] =
            street_of(first, second, timed ? amount * 1000 : amount * 3600 / speed_of(options),
                      {way_of(way, direction_of(options)), tunnel && is_tunnel(row.cell(*tunnel))});
    });
    return map;
}

} // namespace

double speed_of(const io::TravelOptions& options) {
    return options.speed.value_or(options.mode == io::TravelMode::bike ? 15 : 4.8);
}

Space space_of(const std::string& crs, const fs::path& path) {
    const io::gdal::CrsKind kind = io::gdal::kind_of_crs(crs, path.string());
    return {kind.geographic     ? Ground::degrees
            : kind.web_mercator ? Ground::web_mercator
                                : Ground::plane,
            kind.unit};
}

std::optional<StreetMap> read_streets(const fs::path& path, const io::TravelOptions& options) {
    const io::Specimen specimen = specimen_of_input(path);
    require(specimen.head.find("<graphml") == std::string::npos,
            "is GraphML, which is not read; save the graph with osmnx.save_graph_geopackage");
    require(!specimen.head.starts_with("\211HDF") || options.units,
            "is HDF5; save pandana's nodes_df and edges_df with to_csv, and give the first with "
            "--nodes");
    const auto header = io::find_header(specimen, {"u", "from"}, {"v", "to"});
    if (!options.nodes.empty()) {
        require(header.has_value(),
                "is not a table of edges with the columns u,v or from,to, which --nodes goes with");
        return read_edge_table(path, *header, options);
    }
    if (io::gdal::is_osm(specimen)) {
        return read_osm_streets(path, options);
    }
    if (io::gdal::Dataset dataset = is_tiff(specimen) ? nullptr : io::gdal::open_if_vector(path)) {
        return read_line_layer({path, std::move(dataset), options.layer, "edges"}, options);
    }
    require(!header, "is a table of edges: give the table of their nodes with --nodes");
    require(specimen.head.empty() || io::find_format(specimen, io::Role::image) != nullptr,
            "is not an OpenStreetMap extract, a layer of lines, a table of edges with the columns "
            "u,v or from,to, or a friction raster");
    return std::nullopt;
}

} // namespace powertrain::isochrone
