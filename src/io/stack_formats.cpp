#include "io/formats.hpp"

namespace powertrain::io {

std::span<const Format> stack_formats() {
    return {};
}

} // namespace powertrain::io
