#include "isochrone/masks.hpp"
#include "pipeline/isochrone/stored_masks.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::io {

IsochroneReport store_isochrone_masks([[maybe_unused]] const Context& context,
                                      [[maybe_unused]] const std::filesystem::path& raster,
                                      [[maybe_unused]] const std::filesystem::path& catchments,
                                      const std::filesystem::path& output,
                                      const IsochroneMaskOptions& options) {
    using namespace isochrone;
    const JobFiles job(options.overwrite);
    require_window_size(options.size.value_or(default_size));
    require(names_tiff(output), output.string(), ": masks are stored as .tif");
    if constexpr (features::gdal) {
        const Tile tile = read_tile(context, raster, options.nodata, options.no_ids);
        LastTravel travel;
        MaskStrips strips(context, tile, catchments, options, travel);
        return write_stored_masks(tile, strips, output);
    } else {
        features::throw_missing("gdal", output.string());
    }
}

} // namespace powertrain::io
