#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <powertrain/io/isochrone.hpp>

namespace powertrain::isochrone {

/// The files on disk that reading this one reads, each of which is noted as an input.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// A hidden file beside each output of a batch says what it was made from: the options, and a
/// checksum of every file behind it and of the outputs themselves. Dates would not do, since
/// copying and unpacking set them at will. Several threads may use this at once.
class Receipts {
public:
    explicit Receipts(const io::IsochroneOptions& options);

    /// What the tile would be made from now. Throws if an input cannot be read.
    [[nodiscard]] std::string sources_of(const io::IsochroneTile& tile);
    [[nodiscard]] static bool vouches_for(const io::IsochroneTile& tile,
                                          const std::string& sources);
    static void write(const io::IsochroneTile& tile, const std::string& sources);

    static std::filesystem::path path_of(const io::IsochroneTile& tile);

private:
    std::string checksum_once(const std::filesystem::path& file);

    std::string options_;
    std::vector<std::filesystem::path> other_inputs_;
    std::mutex mutex_;
    /// Tiles may share a large file, such as a mosaic behind their VRTs.
    std::map<std::filesystem::path, std::string> checksums_;
};

} // namespace powertrain::isochrone
