#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <powertrain/context.hpp>

/// Gaussian means over a catchment that differs from cell to cell. Catchments, given as lists of
/// cell ids or as polygons, first become masks; smoothing then needs only those.
///
/// Masks are u32 (H, W, K, ceil(K / 32)) for a window of K x K cells, with r = (K - 1) / 2. Bit
/// j % 32 of masks[y, x, i, j / 32] says whether the catchment of cell (y, x) holds the cell
/// (y + i - r, x + j - r).
namespace powertrain::isochrone {

inline constexpr std::size_t default_size = 31;
inline constexpr std::size_t max_size = 255;
inline constexpr std::size_t max_cells = std::size_t{1} << 28U;
inline constexpr std::size_t max_bands = 4096;
/// Entries in one row of the lists, and points in one catchment's polygons.
inline constexpr std::size_t max_list_width = std::size_t{1} << 20U;
inline constexpr std::size_t max_points = std::size_t{1} << 20U;

struct GridState;

/// A raster's two id bands, checked and indexed on the device. Copies share the index.
class POWERTRAIN_API Grid {
public:
    /// Both are (H, W), of any type but f16. An id of NaN, -9999 or `nodata` means none. A cell id
    /// may cover several cells. A cell with a pivot id p has the catchment numbered p.
    /// Throws, naming the cell, on a fractional id, a negative or repeated pivot, or an f32 id
    /// past 2^24.
    Grid(const Context& context, const HostView& cell_ids, const HostView& pivot_ids,
         std::optional<double> nodata = {});
    /// The same for bands that may lie on the device or in a file.
    static Grid from_readers(const Context& context, const Reader& cell_ids,
                             const Reader& pivot_ids, std::optional<double> nodata = {});

    [[nodiscard]] std::size_t height() const noexcept;
    [[nodiscard]] std::size_t width() const noexcept;
    /// The pivot ids in rising order, and for each the index y * W + x of its cell.
    [[nodiscard]] std::span<const std::uint32_t> pivots() const;
    [[nodiscard]] std::span<const std::uint32_t> pivot_cells() const;

private:
    friend struct GridState;
    explicit Grid(std::shared_ptr<const GridState> state) : state_(std::move(state)) {}

    std::shared_ptr<const GridState> state_;
};

/// Cells of the raster that belong to a catchment but lie outside its window.
struct Dropped {
    /// Summed over the catchments. A list that repeats a dropped id adds it each time. Polygons
    /// are followed as far as a window of max_size reaches.
    std::uint64_t cells = 0;
    /// The window size that would hold them all; 0 if there are none.
    std::size_t size_needed = 0;
};

/// Adds up, on the device, what the calls that are given it drop. Copies share the count.
class POWERTRAIN_API DropCounter {
public:
    explicit DropCounter(const Context& context);

    /// Waits for the queued work.
    [[nodiscard]] Dropped read() const;

private:
    friend struct MaskTarget;

    Array tallies_;
};

struct MaskOptions {
    /// K: odd, and at most max_size. Unset, it is that of the masks given. New masks get the
    /// least that holds every catchment, from default_size up; one past max_size is an error.
    std::optional<std::size_t> size{};
    std::optional<DropCounter> counter{};
    /// The masks may be a strip of whole rows, which begins at this row of the raster. New masks
    /// reach from here to the last row.
    std::size_t first_row = 0;
};

/// For default_size, unless the options give a size.
POWERTRAIN_API Shape masks_shape(const Grid& grid, const MaskOptions& options = {});

/// `lists` is (P, N) of i32, i64, f32 or f64, with a row for every pivot. Row p holds the cell ids
/// of catchment p in any order. Repeats count once; NaN, -9999 and other ids that are not on the
/// raster are ignored. Cells without a pivot get an empty mask.
POWERTRAIN_API Array masks_from_lists(const Context& context, const Grid& grid, const Reader& lists,
                                      const MaskOptions& options = {});
POWERTRAIN_API void masks_from_lists_into(const Context& context, const Grid& grid,
                                          const Reader& lists, const Array& out,
                                          const MaskOptions& options = {});

/// For lists that come in pieces: adds any block of their rows and columns to `masks`, which start
/// as zeros. The block's first row belongs to `first_pivot`.
POWERTRAIN_API void add_lists(const Context& context, const Grid& grid, const Array& block,
                              std::size_t first_pivot, const Array& masks,
                              const MaskOptions& options = {});

/// In cells, from the raster's top left corner: the centre of cell (0, 0) is (0.5, 0.5).
struct Point {
    double x = 0;
    double y = 0;
};

/// A closed line; repeating the first point at the end is optional.
using Ring = std::vector<Point>;
/// An outline followed by its holes.
using Polygon = std::vector<Ring>;

struct Catchment {
    std::size_t pivot = 0;
    std::vector<Polygon> polygons{};
};

/// A catchment holds every cell that one of its polygons reaches into, with or without a cell id;
/// meeting a cell only along its border is not enough. Catchments of pivots that are not on the
/// raster are ignored, and pivots without a catchment get an empty mask.
POWERTRAIN_API Array masks_from_polygons(const Context& context, const Grid& grid,
                                         std::span<const Catchment> catchments,
                                         const MaskOptions& options = {});
POWERTRAIN_API void masks_from_polygons_into(const Context& context, const Grid& grid,
                                             std::span<const Catchment> catchments,
                                             const Array& out, const MaskOptions& options = {});

/// Adds the catchments to `masks`, as add_lists does.
POWERTRAIN_API void add_polygons(const Context& context, const Grid& grid,
                                 std::span<const Catchment> catchments, const Array& masks,
                                 const MaskOptions& options = {});

enum class Edge {
    /// The Gaussian is centred on the cell.
    centred,
    /// It is centred on (max(y, r), max(x, r)), as in the walkability study's own kernel.
    legacy,
};

enum class Missing {
    /// A missing value counts as 0 with its full weight. An empty catchment gives 0.
    zero,
    /// It is left out of its band's mean, which is NaN where nothing is left.
    skip,
};

struct SmoothOptions {
    /// Of the Gaussian, in cells.
    double sigma = 7;
    Edge edge = Edge::centred;
    /// Unset, it is skip, or zero under Edge::legacy.
    std::optional<Missing> missing{};
    /// A value that is missing, as NaN always is.
    std::optional<float> nodata{};
    /// The masks, and so the results, may be for a rectangle of cells that begins here.
    std::size_t first_row = 0;
    std::size_t first_column = 0;
};

/// The weighted mean of each band over each cell's catchment. `bands` is f32 (B, H, W), and the
/// result is f32 (B, the masks' rows, their columns). `out` may be `bands`.
POWERTRAIN_API Array smooth(const Context& context, const Reader& bands, const Reader& masks,
                            const SmoothOptions& options = {});
POWERTRAIN_API void smooth_into(const Context& context, const Reader& bands, const Reader& masks,
                                const Writer& out, const SmoothOptions& options = {});

/// Lays f32 (B, H, W) results out as the study's table, f32 (H * W, B + 1): row p is p and then
/// pivot p's results. Rows of no pivot are zeros.
POWERTRAIN_API HostArray to_table(const Grid& grid, const HostView& smoothed);

} // namespace powertrain::isochrone
