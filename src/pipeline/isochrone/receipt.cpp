#include "pipeline/isochrone/receipt.hpp"

#include <algorithm>

#include "io/formats.hpp"
#include "io/gdal/vector_layer.hpp"
#include "io/inflater.hpp"
#include "io/npz_stream.hpp"
#include "isochrone/smooth.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "support/arithmetic.hpp"
#include "support/features.hpp"
#include "support/fingerprint.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view receipt_title = "powertrain isochrone receipt 1";

std::string checksum_of(const fs::path& path) {
    constexpr std::size_t block_bytes = std::size_t{1} << 20U;
    const InputFile file(path);
    std::vector<std::uint32_t> sums(ceil_div(file.size(), block_bytes));
    parallel_for(sums.size(), [&](std::size_t block) {
        const HostArray bytes(
            DType::u8, {std::min<std::size_t>(block_bytes, file.size() - block * block_bytes)});
        file.read_at(block * block_bytes, bytes.data(), bytes.size());
        sums[block] = io::update_crc(0, bytes.data(), bytes.size());
    });
    return concat(file.size(), ':',
                  fingerprint({reinterpret_cast<const char*>(sums.data()), 4 * sums.size()}));
}

std::string with_outputs(const io::IsochroneTile& tile, const std::string& sources) {
    const UnnotedReads unnoted;
    return concat(sources, "output ", checksum_of(tile.output), '\n',
                  tile.preview.empty() ? "" : concat("preview ", checksum_of(tile.preview), '\n'));
}

std::string setting_text(const std::string& value) {
    return concat(value.size(), ':', value, ' ');
}

template <class T> std::string setting_text(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return concat(static_cast<int>(value), ' ');
    } else if constexpr (requires { value.has_value(); }) {
        return value ? setting_text(*value) : "- ";
    } else if constexpr (std::is_same_v<T, bool>) {
        return value ? "yes " : "no ";
    } else {
        return concat(value, ' ');
    }
}

template <class... Values> std::string settings_text(const Values&... values) {
    return concat(setting_text(values)...);
}

} // namespace

std::vector<fs::path> files_behind(const fs::path& path) {
    std::vector<fs::path> files;
    [[maybe_unused]] const io::Specimen specimen = specimen_of_input(path);
    if constexpr (features::gdal) {
        if (!io::holds_numpy_array(specimen) && io::gdal::is_available()) {
            files = io::gdal::files_of_dataset(path);
        }
    }
    return files.empty() ? std::vector{path} : files;
}

Receipts::Receipts(const io::IsochroneOptions& options)
    : options_(settings_text(options.size, options.sigma, options.edge,
                             missing_rule({.edge = options.edge, .missing = options.missing}),
                             options.nodata, options.id_field, options.layer, options.preview_band,
                             options.no_ids, options.minutes)) {
    const io::TravelOptions& travel = options.travel;
    options_ += settings_text(travel.layer, travel.crs, travel.encoding, travel.mode, travel.speed,
                              travel.time_field, travel.direction, travel.reverse, travel.max_snap,
                              travel.min_piece, travel.units, travel.neighbours, travel.corners);
    other_inputs_.assign(travel.nodes.empty() ? 0 : 1, travel.nodes);
    for (const std::string& name : options.names) {
        options_ += setting_text(name);
    }
}

std::string Receipts::sources_of(const io::IsochroneTile& tile) {
    std::string text = concat(receipt_title, "\noptions ", fingerprint(options_), '\n');
    std::vector inputs{tile.raster, tile.catchments};
    inputs.insert(inputs.end(), other_inputs_.begin(), other_inputs_.end());
    for (const fs::path& input : inputs) {
        text += "input";
        for (const fs::path& file : files_behind(input)) {
            text += ' ' + checksum_once(file);
        }
        text += '\n';
    }
    return text;
}

std::string Receipts::checksum_once(const fs::path& file) {
    std::unique_lock lock(mutex_);
    if (const auto known = checksums_.find(file); known != checksums_.end()) {
        return known->second;
    }
    lock.unlock();
    std::string sum = checksum_of(file);
    lock.lock();
    return checksums_[file] = std::move(sum);
}

bool Receipts::vouches_for(const io::IsochroneTile& tile, const std::string& sources) {
    try {
        const UnnotedReads unnoted;
        const std::string receipt = read_file(path_of(tile), std::size_t{1} << 26U);
        return receipt.starts_with(sources) && receipt == with_outputs(tile, sources);
    } catch (const FileError&) {
        return false;
    }
}

void Receipts::write(const io::IsochroneTile& tile, const std::string& sources) {
    write_file(path_of(tile), with_outputs(tile, sources));
}

fs::path Receipts::path_of(const io::IsochroneTile& tile) {
    return tile.output.parent_path() / concat('.', tile.output.filename().string(), ".receipt");
}

} // namespace powertrain::isochrone
