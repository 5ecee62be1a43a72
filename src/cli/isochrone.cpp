#include <cstdio>
#include <memory>

#include <powertrain/io/isochrone.hpp>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/travel_options.hpp"
#include "support/text.hpp"

namespace powertrain::cli {
namespace {

using TileOutcome = io::IsochroneTileOutcome;

template <class Options> struct TileRequest {
    std::filesystem::path raster;
    std::filesystem::path catchments;
    std::filesystem::path output;
    Options options;
};

template <class Options> void add_tile_inputs(Command command, TileRequest<Options>& request) {
    command.path("RASTER", request.raster,
                 "GeoTIFF or .npy (B+2, H, W): data bands, then cell ids, then pivot ids");
    command.path("CATCHMENTS", request.catchments,
                 "Lists, stored masks or polygons; with --minutes, streets or friction");
}

template <class Options> void add_catchment_options(Command command, Options& options) {
    command.value(
        "--size", "K", options.size,
        "Side of the window in cells: odd, up to 255; by default it holds every catchment");
    command.flag("--no-ids", options.no_ids, "All bands are data, and every cell is a pivot");
    command.value("--nodata", "VALUE", options.nodata, "Use this for the raster's nodata value");
    command.value("--id-field", "NAME", options.id_field,
                  "Polygons' field with the pivot id, if not pivot, pivot_id or id");
    command.value("--layer", "NAME", options.layer,
                  "The polygons' or lines' layer, if there are several");
    command.value("--minutes", "M", options.minutes,
                  "Search the catchments: the cells reached in so long");
    add_travel_options(command, options.travel);
    command.memory(options.memory);
}

void add_smoothing_options(Command command, io::IsochroneOptions& options) {
    using isochrone::Edge;
    using isochrone::Missing;
    add_catchment_options(command, options);
    command.value("--sigma", "CELLS", options.sigma, "Width of the Gaussian").shown_default("7");
    command.choice("--edge", options.edge, {{"centred", Edge::centred}, {"legacy", Edge::legacy}},
                   "legacy reproduces the study: its top and left edges, window, zeros and names");
    command
        .choice("--missing", options.missing, {{"zero", Missing::zero}, {"skip", Missing::skip}},
                "Whether NaN and nodata count as 0 or are left out")
        .shown_default("skip");
    command.value("--names", "A,B,...", options.names, "Names of the data bands");
    command.output("--preview", options.preview, "Also draw a map of one band");
    command.value("--preview-band", "BAND", options.preview_band, "Its name, or number from 1")
        .shown_default("1");
}

void add_isochrone_smooth(Command command) {
    auto request = std::make_shared<TileRequest<io::IsochroneOptions>>();
    add_tile_inputs(command, *request);
    command.output("OUT", request->output, "A table by pivot (.csv, .npy) or a raster (.tif)");
    add_smoothing_options(command, request->options);
    command.footer("Example: powertrain isochrone smooth img_7.tif indexing_arr_7.npz table.csv");
    command.on_run([request] {
        request->options.progress = progress_bar("smoothing");
        io::smooth_isochrones(Context(), request->raster, request->catchments, request->output,
                              request->options);
    });
}

void add_isochrone_masks(Command command) {
    auto request = std::make_shared<TileRequest<io::IsochroneMaskOptions>>();
    add_tile_inputs(command, *request);
    command.output("MASKS", request->output, "The GeoTIFF to write");
    add_catchment_options(command, request->options);
    command.footer("Example: powertrain isochrone masks img_7.tif indexing_arr_7.npz masks_7.tif");
    command.on_run([request] {
        request->options.progress = progress_bar("masks");
        io::store_isochrone_masks(Context(), request->raster, request->catchments, request->output,
                                  request->options);
    });
}

std::string describe_outcome(const TileOutcome& outcome) {
    switch (outcome.status) {
    case TileOutcome::Status::done:
        return concat("wrote ", outcome.tile.output.string(), " in ", fixed(outcome.seconds, 1),
                      " s");
    case TileOutcome::Status::skipped: return "skipped, already finished";
    default: return "failed";
    }
}

void run_isochrone_batch(TileRequest<io::IsochroneBatchOptions> request) {
    std::string latest;
    request.options.on_tile = [&](const TileOutcome& outcome) {
        latest = concat("tile ", outcome.tile.name, ": ", describe_outcome(outcome));
    };
    request.options.progress = [&](std::size_t done, std::size_t total) {
        std::printf("[%zu/%zu] %s\n", done, total, latest.c_str());
        std::fflush(stdout);
    };
    const std::vector<TileOutcome> outcomes = io::smooth_isochrone_tiles(
        Context(), request.raster, request.catchments, request.output, request.options);
    std::size_t skipped = 0;
    std::vector<std::string> failures;
    for (const TileOutcome& outcome : outcomes) {
        skipped += outcome.status == TileOutcome::Status::skipped ? 1 : 0;
        if (outcome.status == TileOutcome::Status::failed) {
            failures.push_back(concat("\n  tile ", outcome.tile.name, ": ", outcome.error));
        }
    }
    std::printf("%zu done, %zu skipped%s, %zu failed\n",
                outcomes.size() - skipped - failures.size(), skipped,
                skipped > 0 ? " (--overwrite redoes them)" : "", failures.size());
    std::fflush(stdout);
    if (!failures.empty()) {
        throw Error(concat("isochrone batch: ", failures.size(), " of ", outcomes.size(),
                           " tiles failed:", join(failures, "")));
    }
}

void add_isochrone_batch(Command command) {
    auto request = std::make_shared<TileRequest<io::IsochroneBatchOptions>>();
    command.path("RASTERS", request->raster, "A path in which {} stands for the tile's name");
    command.path("CATCHMENTS", request->catchments, "The same, or one file for all tiles");
    command.path("OUTS", request->output, "The same for the results, as also for --preview");
    command.flag("--overwrite", request->options.overwrite,
                 "Redo finished tiles, and replace other files too");
    add_smoothing_options(command, request->options.tile);
    command.value("--jobs", "N", request->options.jobs,
                  "Tiles in work at once; by default one for every 4 cores, at most 4");
    command.footer("Example: powertrain isochrone batch 'img_{}.tif' 'indexing_arr_{}.npz' "
                   "'processed_data_{}.csv'");
    command.on_run([request] { run_isochrone_batch(*request); });
}

} // namespace

void add_isochrone_commands(Command root) {
    Command family =
        root.subcommand("isochrone", "Accessibility maps, and means over each cell's catchment");
    add_access_commands(family);
    add_isochrone_smooth(family.subcommand("smooth", "Smooth one tile"));
    add_isochrone_masks(family.subcommand("masks", "Store a tile's catchments as bit masks"));
    add_isochrone_batch(
        family.subcommand("batch", "Smooth many tiles, resuming where it left off"));
}

} // namespace powertrain::cli
