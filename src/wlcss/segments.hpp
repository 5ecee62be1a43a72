#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "wlcss/bounds.hpp"

namespace powertrain::wlcss {

/// A template, a stream or a piece of one; as in cl/wlcss/tasks.cl.
struct Segment {
    std::int64_t begin;
    std::int32_t length;
    std::int32_t series;
    std::int32_t opens_series;
    std::int32_t closes_series;
};

/// So many spare samples follow the last series, so that a kernel can always load a whole tile.
inline constexpr std::size_t widest_tile = 64;

/// What a DeviceSeries holds.
struct SeriesLayout : SeriesSummary {
    /// Both arrays are only for kernels: they may be longer than their lists, and of bytes.
    Array samples{};
    /// Longest first, so that neighbouring work-items run for about as long.
    std::vector<Segment> segments{};
    Array device_segments{};
    std::size_t total = 0;

    [[nodiscard]] std::size_t length_at(std::size_t rank) const {
        return static_cast<std::size_t>(segments[rank].length);
    }
};

/// For series that lie end to end in `samples`, spare ones included, with values within `range`.
SeriesLayout lay_out(const Context& context, const SeriesSummary& range,
                     std::span<const std::size_t> lengths, const Array& samples);

const SeriesLayout& layout_of(const DeviceSeries& series) noexcept;

/// How many pieces of at most `piece` samples the series make.
std::size_t count_pieces(const SeriesLayout& series, std::size_t piece);

/// Those pieces, each series' in order.
Array cut_into_pieces(const Context& context, const SeriesLayout& series, std::size_t piece);

} // namespace powertrain::wlcss
