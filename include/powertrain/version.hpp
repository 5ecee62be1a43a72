#pragma once

#include <string_view>

#include <powertrain/export.hpp>

namespace powertrain {

/// The library's version, as "major.minor.patch".
POWERTRAIN_API std::string_view version() noexcept;

/// Whether this build has a feature: "png", "jpeg", "webp", "gif", "gdal", "hdf5" or "zip".
POWERTRAIN_API bool has_feature(std::string_view name) noexcept;

} // namespace powertrain
