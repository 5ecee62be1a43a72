#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include <powertrain/io/isochrone.hpp>

#include "pipeline/isochrone/tile.hpp"

namespace powertrain::isochrone {

/// One pass over the catchments, which fills the masks of a strip of rows.
struct MaskPass {
    /// They start as zeros.
    Array masks;
    MaskOptions options;
    /// Bytes for the source's own buffers.
    std::size_t memory = 0;
    Progress progress;
    /// A source that goes by pivot says here that those below a number are complete.
    std::function<void(std::size_t pivot)> on_complete;
};

class TravelMap;

/// The tiles of a batch mostly share one network, which is read once.
struct LastTravel {
    std::mutex mutex;
    std::filesystem::path path;
    std::shared_ptr<const TravelMap> map;
};

/// A file of lists, masks, polygons, streets or friction.
class CatchmentSource {
public:
    CatchmentSource() = default;
    CatchmentSource(const CatchmentSource&) = delete;
    CatchmentSource& operator=(const CatchmentSource&) = delete;
    virtual ~CatchmentSource() = default;

    virtual void fill(const MaskPass& pass) = 0;

    /// The window that grows starts from this.
    [[nodiscard]] virtual std::size_t least_size() const { return default_size; }

    /// What stored masks say of themselves.
    [[nodiscard]] virtual std::optional<std::size_t> size() const { return {}; }
    [[nodiscard]] virtual Dropped dropped_before() const { return {}; }
};

/// Each checks the file against the tile. The context and the tile must outlive the source.
std::unique_ptr<CatchmentSource> open_lists(const Context& context, const Tile& tile,
                                            const std::filesystem::path& path);
std::unique_ptr<CatchmentSource> open_stored_masks(const Context& context, const Tile& tile,
                                                   const std::filesystem::path& path);
std::unique_ptr<CatchmentSource> open_polygons(const Context& context, const Tile& tile,
                                               const std::filesystem::path& path,
                                               const io::IsochroneMaskOptions& options);
std::unique_ptr<CatchmentSource> open_travel(const Context& context, const Tile& tile,
                                             const std::filesystem::path& path,
                                             const io::IsochroneMaskOptions& options,
                                             LastTravel& last);

/// Turns a tile's catchments into masks, in as few strips of rows as memory allows.
class MaskStrips {
public:
    /// What a job wants to hear. Only `on_strip` is required.
    struct Listener {
        /// The window's size, once it is certain and before the first strip.
        std::function<void(std::size_t size)> on_size{};
        /// Each strip, from the top.
        std::function<void(const Array& masks, std::size_t first_row)> on_strip{};
        /// If one strip is the whole tile, this may hear earlier that the masks of all pivots below
        /// a number are done. Their window may be smaller than the final one, but holds them.
        std::function<void(const Array& masks, std::size_t pivot)> on_complete{};
    };

    /// Unless the options give a size, the window grows to hold every catchment. If `fixed`,
    /// it stays at default_size.
    MaskStrips(const Context& context, const Tile& tile, const std::filesystem::path& path,
               io::IsochroneMaskOptions options, LastTravel& last, bool fixed = false);

    /// Warns of dropped cells.
    io::IsochroneReport run(const Listener& listener);

private:
    [[nodiscard]] std::size_t rows_in_strip(std::size_t size) const;
    /// Goes through all strips once. If `tentative`, it hands over none unless nothing is dropped.
    Dropped pass(std::size_t size, const Listener& listener, bool tentative);
    void warn_of(const Dropped& dropped, std::size_t size) const;

    const Context& context_;
    const Tile& tile_;
    std::filesystem::path path_;
    io::IsochroneMaskOptions options_;
    std::unique_ptr<CatchmentSource> source_;
    /// Unset while the window may grow.
    std::optional<std::size_t> size_;
};

} // namespace powertrain::isochrone
