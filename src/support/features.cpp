#include "support/features.hpp"

#include <powertrain/error.hpp>
#include <powertrain/version.hpp>

#include "support/text.hpp"

namespace powertrain {

std::string_view version() noexcept {
    return features::version;
}

void features::throw_missing(std::string_view feature, std::string_view path) {
    throw FileError(std::string(path), concat("this file type needs the feature '", feature,
                                              "', which this build lacks; rebuild with the Meson "
                                              "option -D",
                                              feature, "=enabled"));
}

} // namespace powertrain
