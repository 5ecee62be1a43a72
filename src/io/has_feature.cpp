#include <powertrain/version.hpp>

#include "io/gdal/dataset.hpp"
#include "support/features.hpp"
#include "support/hdf5_library.hpp"

namespace powertrain {

bool has_feature(std::string_view name) noexcept {
    if constexpr (features::gdal) {
        if (name == "gdal") {
            return io::gdal::is_available();
        }
    }
    return (name == "png" && features::png) || (name == "jpeg" && features::jpeg) ||
           (name == "webp" && features::webp) || (name == "gif" && features::gif) ||
           (name == "hdf5" && features::hdf5 && hdf5_library().is_present()) ||
           (name == "tiff" && features::tiff) || (name == "codecs" && features::codecs) ||
           (name == "zip" && features::zip) || (name == "rtree" && features::rtree);
}

} // namespace powertrain
