#include "io/formats.hpp"

namespace powertrain::io {

std::span<const Format> picture_formats() {
    return {};
}

} // namespace powertrain::io
