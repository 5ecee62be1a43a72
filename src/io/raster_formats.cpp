#include "io/formats.hpp"

namespace powertrain::io {

std::span<const Format> raster_formats() {
    return {};
}

} // namespace powertrain::io
