#include <powertrain/io/access.hpp>

#include "support/features.hpp"

// What stands for gdal/access in a build without GDAL.
namespace powertrain::io {

using std::filesystem::path;

AccessibilityReport map_accessibility(const Context& /*context*/, const path& travel,
                                      const path& /*places*/, const path& /*output*/,
                                      const AccessibilityOptions& /*options*/) {
    features::throw_missing("gdal", travel.string());
}

Accessibility::Accessibility(const Context& /*context*/, const path& travel, const path& /*places*/,
                             const AccessibilityOptions& /*options*/) {
    features::throw_missing("gdal", travel.string());
}

const AccessibilityReport& Accessibility::report() const {
    features::throw_missing("gdal", "accessibility");
}

HostArray Accessibility::rows(std::size_t /*first*/, std::size_t /*end*/) const {
    features::throw_missing("gdal", "accessibility");
}

void write_accessibility(const AccessibilityReport& /*report*/, const Reader& /*results*/,
                         const path& output, const AccessibilityOptions& /*options*/) {
    features::throw_missing("gdal", output.string());
}

void write_isochrones(const Context& /*context*/, const path& travel, const path& /*points*/,
                      const path& /*output*/, const OutlineOptions& /*options*/) {
    features::throw_missing("gdal", travel.string());
}

void write_travel_times(const Context& /*context*/, const path& travel, const path& /*origins*/,
                        const path& /*places*/, const path& /*output*/,
                        const TravelTimeOptions& /*options*/) {
    features::throw_missing("gdal", travel.string());
}

} // namespace powertrain::io
