#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.hpp"

namespace powertrain::io {

struct Specimen;

namespace gdal {

/// Whether it is OpenStreetMap's XML or PBF.
bool is_osm(const Specimen& specimen);

enum class OsmShapes { lines, points_and_areas };

/// Takes an OGRGeometryH in degrees, and the value of each key, which is "" if it has none.
using OsmVisitor = FunctionRef<void(void* geometry, std::span<const std::string_view> values)>;

/// Visits, in the file's order, the shapes that have the first of `keys`.
void read_osm(const std::filesystem::path& path, OsmShapes shapes,
              const std::vector<std::string>& keys, OsmVisitor visit);

} // namespace gdal
} // namespace powertrain::io
