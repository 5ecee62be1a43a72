#include <powertrain/io/scan.hpp>

#include <powertrain/io/npy.hpp>

#include "io/csv_parser.hpp"
#include "io/formats.hpp"
#include "io/text_lines.hpp"
#include "pipeline/sinogram/scan_source.hpp"
#include "support/input_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t max_whole_scan_bytes = std::size_t{64} << 30U;
constexpr std::size_t max_angle_file_bytes = std::size_t{64} << 20U;

/// One column or one row of numbers.
std::vector<double> read_angle_text(const std::filesystem::path& path) {
    CsvParser parser(path.string(), 0);
    std::vector<double> angles;
    std::size_t rows = 0;
    const auto add_row = [&](std::string_view line, std::size_t number) {
        if (!parser.parse(line, number)) {
            return;
        }
        for (std::size_t cell = 0; cell < parser.cells().size(); ++cell) {
            angles.push_back(parser.number(cell));
        }
        if (++rows > 1 && angles.size() > rows) {
            parser.fail("expected one angle on each line");
        }
    };
    split_lines(path.string(), read_file(path, max_angle_file_bytes), add_row);
    if (angles.empty()) {
        throw FileError(path.string(), "holds no angles");
    }
    return angles;
}

} // namespace

ScanInfo describe_scan(const std::filesystem::path& path, const ScanOptions& options) {
    return ScanSource(path, options).info();
}

Scan read_scan(const std::filesystem::path& path, const IndexRange& slices,
               const ScanOptions& options) {
    const ScanSource source(path, options, {.keeps_frames = true});
    const Slab slab = source.slab_of(slices);
    const std::size_t bytes = slab.count * source.bytes_per_slice();
    require(bytes <= max_whole_scan_bytes, source.name(), ": ", format_bytes(bytes),
            " are more than the ", format_bytes(max_whole_scan_bytes),
            " that can be read at once: ask for fewer slices");
    const auto rows_of = [&](const std::optional<Reader>& frames) {
        return frames ? std::optional(frames->slice(1, slab.begin, slab.end()).read_all())
                      : std::nullopt;
    };
    return {.radios = source.radios().slice(1, slab.begin, slab.end()).read_all(),
            .flats = rows_of(source.flats()),
            .darks = rows_of(source.darks()),
            .angles = source.info().angles};
}

std::vector<double> read_angles(const std::filesystem::path& path) {
    if (!npy_format().recognises(specimen_of(path))) {
        return read_angle_text(path);
    }
    const HostArray array = read_npy(path, DType::f64);
    if (array.size() == 0 || array.rank() == 0 ||
        (array.size() != array.extent(0) && array.size() != array.extent(array.rank() - 1))) {
        throw FileError(path.string(),
                        concat("expected a list of angles, but its shape is ", array.shape()));
    }
    const auto angles = array.values<double>();
    return {angles.begin(), angles.end()};
}

} // namespace powertrain::io
