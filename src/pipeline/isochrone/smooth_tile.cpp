#include "pipeline/isochrone/smooth_tile.hpp"

#include <algorithm>
#include <limits>

#include "io/named_table.hpp"
#include "isochrone/masks.hpp"
#include "isochrone/smooth.hpp"
#include "isochrone/table.hpp"
#include "pipeline/isochrone/catchments.hpp"
#include "pipeline/isochrone/preview.hpp"
#include "pipeline/isochrone/results.hpp"
#include "pipeline/isochrone/table_writer.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

/// The names that the user or the raster gives; a band may have none.
std::vector<std::string> given_names(const Tile& tile, const io::IsochroneOptions& options) {
    std::vector<std::string> names(tile.bands.extent(0));
    if (!options.names.empty()) {
        require(options.names.size() == names.size(), "isochrone: got ", options.names.size(),
                " names for the ", names.size(), " data bands of ", tile.path.string());
        return options.names;
    }
    for (std::size_t band = 0; band < names.size() && !tile.metadata.bands.empty(); ++band) {
        names[band] = tile.metadata.bands[band].description;
    }
    return names;
}

std::vector<std::string> column_names(std::vector<std::string> names, Edge edge) {
    if (edge == Edge::legacy && names == std::vector<std::string>(7)) {
        return {"street_walk_length", "num_street_intersections", "ndvi", "ent_5", "slope",
                "population",         "pub_trans_count"};
    }
    for (std::size_t band = 0; band < names.size(); ++band) {
        if (names[band].empty()) {
            names[band] = concat("band_", band + 1);
        }
    }
    return names;
}

std::string preview_title(const Tile& tile, const std::string& name, std::size_t band) {
    // The results keep the band's scale, so they are in its unit only without one.
    const io::RasterBand own =
        band < tile.metadata.bands.size() ? tile.metadata.bands[band] : io::RasterBand{};
    const bool in_unit = !own.unit.empty() && own.scale == 1 && own.offset == 0;
    return concat(name, in_unit ? concat(" (", own.unit, ')') : "", ": mean in the catchment");
}

io::RasterMetadata map_metadata(const Tile& tile, const std::vector<std::string>& names) {
    io::RasterMetadata metadata{.crs = tile.metadata.crs,
                                .geotransform = tile.metadata.geotransform,
                                .nodata = std::numeric_limits<double>::quiet_NaN(),
                                .bands = tile.metadata.bands,
                                .tags = tile.metadata.tags};
    metadata.bands.resize(names.size());
    for (std::size_t band = 0; band < names.size(); ++band) {
        metadata.bands[band].description = names[band];
        metadata.bands[band].colour.clear();
    }
    return metadata;
}

} // namespace

void check_request(const std::filesystem::path& output, const io::IsochroneOptions& options) {
    require_window_size(options.size.value_or(default_size));
    require_sigma(options.sigma);
    require(names_tiff(output) || names_npy(output) || io::names_csv(output), output.string(),
            ": the output must end in .csv, .npy or .tif");
    if (names_tiff(output) && !features::gdal) {
        features::throw_missing("gdal", output.string());
    }
}

io::IsochroneReport smooth_tile(const Context& context, const io::IsochroneTile& files,
                                const io::IsochroneOptions& options, LastTravel& travel) {
    using namespace io;
    const std::filesystem::path& raster = files.raster;
    const std::filesystem::path& output = files.output;
    const JobFiles job(options.overwrite);
    check_request(output, options);
    check_preview(files.preview, options.preview_band);
    const Tile tile = read_tile(context, raster, options.nodata, options.no_ids);
    const std::vector<std::string> names = given_names(tile, options);
    const std::size_t shown_band =
        band_to_preview(column_names(names, options.edge), options.preview_band);
    MaskStrips strips(context, tile, files.catchments,
                      {options.size, options.nodata, options.id_field, options.layer,
                       options.memory, options.progress, options.no_ids, options.overwrite,
                       options.minutes, options.travel},
                      travel, options.edge == Edge::legacy);
    TileResults results(context, tile, {options.sigma, options.edge, options.missing});

    // Opening the outputs now finds a path that cannot be written before the long part.
    std::optional<TableWriter> table;
    NewArray map;
    if (names_tiff(output)) {
        check_output(output, other_than(output_format(output, Role::image)));
        map = create_array(output, results.by_cell(),
                           {.role = Role::image, .metadata = map_metadata(tile, names)});
    } else {
        blaming(raster, [&] { require_table_rows(tile.grid, names_npy(output)); });
        table.emplace(output, tile.grid, results.by_band(), column_names(names, options.edge));
    }

    const IsochroneReport report = strips.run(
        {.on_strip = [&](const Array& masks,
                         std::size_t first_row) { results.smooth_strip(masks, first_row); },
         .on_complete =
             [&](const Array& masks, std::size_t pivot) {
                 if (results.smooth_early(masks, pivot) && table) {
                     table->write_until(pivot);
                 }
             }});
    if (table) {
        table->finish();
    }
    if (!files.preview.empty()) {
        write_preview(
            files.preview, results.by_cell().select(2, shown_band),
            preview_title(tile, column_names(names, options.edge)[shown_band], shown_band));
    }
    if (table) {
        table->commit();
    } else {
        map.writer.write_all(results.by_cell());
        map.commit();
    }
    return report;
}

} // namespace powertrain::isochrone

powertrain::io::IsochroneReport
powertrain::io::smooth_isochrones(const Context& context, const std::filesystem::path& raster,
                                  const std::filesystem::path& catchments,
                                  const std::filesystem::path& output,
                                  const IsochroneOptions& options) {
    isochrone::LastTravel travel;
    return smooth_tile(context, {"", raster, catchments, output, options.preview}, options, travel);
}
