#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>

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

/// A file of lists, masks or polygons.
class CatchmentSource {
public:
    CatchmentSource() = default;
    CatchmentSource(const CatchmentSource&) = delete;
    CatchmentSource& operator=(const CatchmentSource&) = delete;
    virtual ~CatchmentSource() = default;

    virtual void fill(const MaskPass& pass) = 0;

    /// What stored masks say of themselves.
    [[nodiscard]] virtual std::optional<std::size_t> size() const { return {}; }
    [[nodiscard]] virtual Dropped dropped_before() const { return {}; }
};

/// Each checks the file against the tile. The context and the tile must outlive the source.
std::unique_ptr<CatchmentSource> open_lists(const Context& context, const Tile& tile,
                                            const std::filesystem::path& path);
std::unique_ptr<CatchmentSource> open_stored_masks(const Tile& tile,
                                                   const std::filesystem::path& path);
std::unique_ptr<CatchmentSource> open_polygons(const Context& context, const Tile& tile,
                                               const std::filesystem::path& path,
                                               const io::IsochroneMaskOptions& options);

/// Turns a tile's catchments into masks, in as few strips of rows as memory allows.
class MaskStrips {
public:
    using OnStrip = std::function<void(const Array& masks, std::size_t first_row)>;
    using OnComplete = std::function<void(const Array& masks, std::size_t pivot)>;

    MaskStrips(const Context& context, const Tile& tile, const std::filesystem::path& path,
               io::IsochroneMaskOptions options);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Hands over each strip, from the top. If one strip is the whole tile, `on_complete` may hear
    /// earlier that the masks of all pivots below a number are done. Warns of dropped cells.
    io::IsochroneReport run(const OnStrip& on_strip, const OnComplete& on_complete = {});

private:
    void warn_of(const Dropped& dropped) const;

    const Context& context_;
    const Tile& tile_;
    std::filesystem::path path_;
    io::IsochroneMaskOptions options_;
    std::unique_ptr<CatchmentSource> source_;
    std::size_t size_;
};

} // namespace powertrain::isochrone
