#include <algorithm>
#include <set>
#include <utility>

#include <powertrain/io/isochrone.hpp>

#include "support/require.hpp"

namespace powertrain::io {
namespace {

namespace fs = std::filesystem;

/// A path with {} for a tile's name.
class TilePattern {
public:
    explicit TilePattern(const fs::path& pattern) {
        const std::string text = pattern.string();
        const std::size_t gap = text.find("{}");
        require(gap != std::string::npos && gap == text.rfind("{}"), "isochrone: the pattern '",
                text, "' needs one {} where the tile's name goes, as in 'img_{}.tif'");
        head_ = text.substr(0, gap);
        tail_ = text.substr(gap + 2);
    }

    [[nodiscard]] fs::path path(const std::string& name) const { return head_ + name + tail_; }

    /// The names that give an existing path. As in a shell, {} matches no hidden file.
    [[nodiscard]] std::vector<std::string> names() const {
        const fs::path folder = fs::path(head_).parent_path();
        const std::string prefix = fs::path(head_).filename().string();
        const std::string suffix = tail_.substr(0, fs::path(tail_).generic_string().find('/'));
        std::vector<std::string> found;
        std::error_code error;
        for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
             !error && entry != fs::directory_iterator(); entry.increment(error)) {
            const std::string file = entry->path().filename().string();
            if (file.size() > prefix.size() + suffix.size() && file.starts_with(prefix) &&
                file.ends_with(suffix) && !(prefix.empty() && file.starts_with('.'))) {
                std::string name =
                    file.substr(prefix.size(), file.size() - prefix.size() - suffix.size());
                if (std::error_code ignored; fs::exists(fs::symlink_status(path(name), ignored))) {
                    found.push_back(std::move(name));
                }
            }
        }
        if (error) {
            throw FileError(folder.string(), "cannot list the folder: " + error.message());
        }
        return found;
    }

private:
    std::string head_;
    std::string tail_;
};

fs::path comparable_path(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : resolved;
}

} // namespace

std::vector<IsochroneTile> find_isochrone_tiles(const fs::path& rasters, const fs::path& catchments,
                                                const fs::path& outputs, const fs::path& previews) {
    const TilePattern raster(rasters);
    const bool shared = catchments.string().find("{}") == std::string::npos;
    const TilePattern catchment(shared ? rasters : catchments);
    const TilePattern output(outputs);
    const std::optional<TilePattern> preview =
        previews.empty() ? std::nullopt : std::optional(TilePattern(previews));
    std::set<std::pair<std::string, std::string>> names;
    for (const TilePattern* pattern : {&raster, &catchment}) {
        for (const std::string& name : pattern->names()) {
            names.emplace(natural_key(name), name);
        }
    }
    std::vector<IsochroneTile> tiles;
    std::set<fs::path> written;
    std::set<fs::path> inputs_in_use;
    for (const auto& [key, name] : names) {
        const IsochroneTile& tile = tiles.emplace_back(
            IsochroneTile{name, raster.path(name), shared ? catchments : catchment.path(name),
                          output.path(name), preview ? preview->path(name) : fs::path()});
        written.insert(comparable_path(tile.output));
        if (std::error_code ignored;
            fs::exists(tile.raster, ignored) && fs::exists(tile.catchments, ignored)) {
            inputs_in_use.insert({comparable_path(tile.raster), comparable_path(tile.catchments)});
        }
    }
    for (const fs::path& input : inputs_in_use) {
        require(!written.contains(input), "isochrone: the pattern '", outputs.string(),
                "' would overwrite the input ", input.string());
    }
    // "img_{}.tif" also matches img_7_smooth.tif, which is an earlier run's output and no tile.
    std::erase_if(tiles, [&](const IsochroneTile& tile) {
        return written.contains(comparable_path(tile.raster)) ||
               written.contains(comparable_path(tile.catchments));
    });
    require(!tiles.empty(), "isochrone: no file matches '", rasters.string(), "' or '",
            catchments.string(), "'");
    return tiles;
}

} // namespace powertrain::io
