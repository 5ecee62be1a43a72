#include "pipeline/isochrone/preview.hpp"

#include <algorithm>

#include <powertrain/access.hpp>
#include <powertrain/io/picture.hpp>

#include "support/require.hpp"

namespace powertrain::isochrone {

void check_preview(const std::filesystem::path& path, const std::string& band) {
    require(band.empty() || !path.empty(),
            "isochrone: a band to preview is given, but no file for the preview");
    if (!path.empty()) {
        io::check_picture_output(path);
    }
}

std::size_t band_to_preview(const std::vector<std::string>& names, const std::string& wanted) {
    const auto named = std::find(names.begin(), names.end(), wanted);
    if (named != names.end()) {
        return named - names.begin();
    }
    const long long number = wanted.empty() ? 1 : parse_integer(wanted).value_or(0);
    require(number >= 1 && number <= std::ssize(names), "isochrone: there is no band '", wanted,
            "' to preview; give a number from 1 to ", names.size(), " or one of ",
            join(names, ", "));
    return static_cast<std::size_t>(number - 1);
}

void write_preview(const std::filesystem::path& path, const HostView& band,
                   const std::string& title) {
    io::write_picture(path, draw_map(band, title));
}

} // namespace powertrain::isochrone
