#pragma once

#include <cstddef>

namespace powertrain {

/// A picture's extent in pixels.
struct Size {
    std::size_t width = 0;
    std::size_t height = 0;

    constexpr bool operator==(const Size&) const = default;
};

} // namespace powertrain
