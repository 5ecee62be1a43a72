#include "pipeline/isochrone/gdal/access/access_output.hpp"

#include <algorithm>
#include <limits>

#include "io/named_table.hpp"
#include "pipeline/isochrone/preview.hpp"
#include "pipeline/isochrone/table_writer.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "support/arithmetic.hpp"
#include "support/escape.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::size_t widest_preview = 2048;

bool is_access_header(std::string_view line) {
    io::Cells cells;
    io::split_cells(line, ',', cells);
    const auto is_band = [](std::string_view name) {
        const std::string_view stem = name.substr(0, name.rfind('_'));
        return name.ends_with("_nearest") || stem.ends_with("_sum") || stem.ends_with("_mean") ||
               stem.ends_with("_count") || stem.ends_with("_2sfca");
    };
    // The last name may be cut short.
    return cells.size() > 1 && cells[0] == "id" &&
           std::all_of(cells.begin() + 1, cells.end() - (line.size() > 4000 ? 1 : 0), is_band);
}

ForeignContent other_than_access_table() {
    return io::other_than_text("a table of accessibility", is_access_header);
}

} // namespace

void AccessOutput::check(const std::filesystem::path& path, const io::AccessibilityOptions& options,
                         bool table) {
    require(table ? io::names_csv(path) : names_tiff(path), path.string(),
            ": the output is a .tif, or with --origins a .csv");
    require(!table || options.preview.empty(),
            "isochrone: --preview draws a map, and with --origins there is none");
    check_preview(options.preview, options.preview_band);
    check_output(path, table ? other_than_access_table()
                             : io::other_than(io::output_format(path, io::Role::image)));
}

AccessOutput::AccessOutput(const std::filesystem::path& path, const io::AccessibilityReport& report,
                           const io::AccessibilityOptions& options)
    : report_(report), preview_(options.preview),
      shown_band_(band_to_preview(report.names, options.preview_band)),
      step_(ceil_div(std::max(report.height, report.width), widest_preview)) {
    const Shape shape{report.height, report.width, report.names.size()};
    if (!report.geotransform) {
        table_.emplace(path, other_than_access_table());
        std::string header = "id";
        for (const std::string& name : report.names) {
            header += ',' + csv_cell(to_utf8(name));
        }
        table_->write(header + '\n');
        writer_ = {
            DType::f32,
            shape,
            [this](const Shape& origin, const HostView& rows) { write_rows(origin[0], rows); },
            {{1, 1, shape[2]}, this}};
        return;
    }
    io::RasterMetadata metadata{.crs = report.crs,
                                .geotransform = report.geotransform,
                                .nodata = std::numeric_limits<double>::quiet_NaN()};
    for (const std::string& name : report.names) {
        metadata.bands.push_back(
            {.description = name, .unit = name.ends_with("_nearest") ? "min" : ""});
    }
    map_ = io::create_array(path, {DType::f32, shape},
                            {.role = io::Role::image, .metadata = metadata});
    shown_ = HostArray(
        DType::f32, {preview_.empty() ? 0 : ceil_div(shape[0], step_), ceil_div(shape[1], step_)});
    const auto write = [this](const Shape& origin, const HostView& part) {
        keep_for_preview(origin, part);
        map_.writer.write(origin, part);
    };
    writer_ = {DType::f32, shape, write, map_.writer.storage()};
}

void AccessOutput::write_rows(std::size_t first, const HostView& rows) {
    const std::span<const float> values = rows.values<float>();
    const std::size_t bands = rows.extent(2);
    write_lines(*table_, rows.extent(0), [&](std::size_t row, std::string& text) {
        text += csv_cell(to_utf8(report_.ids[first + row]));
        for (const float value : values.subspan(row * bands, bands)) {
            text += ',';
            append(text, std::isnan(value) ? NAN : value); // Not "-nan".
        }
    });
}

void AccessOutput::keep_for_preview(const Shape& origin, const HostView& part) const {
    if (preview_.empty() || shown_band_ - origin[2] >= part.extent(2)) {
        return;
    }
    const std::span<const float> values = part.values<float>();
    const std::span<float> shown = shown_.values<float>();
    for (std::size_t y = round_up(origin[0], step_); y < origin[0] + part.extent(0); y += step_) {
        for (std::size_t x = round_up(origin[1], step_); x < origin[1] + part.extent(1);
             x += step_) {
            shown[y / step_ * shown_.extent(1) + x / step_] =
                values[((y - origin[0]) * part.extent(1) + x - origin[1]) * part.extent(2) +
                       shown_band_ - origin[2]];
        }
    }
}

void AccessOutput::commit() {
    if (!preview_.empty()) {
        write_preview(preview_, shown_, report_.titles.at(shown_band_));
    }
    table_ ? table_->commit() : map_.commit();
}

} // namespace powertrain::isochrone
