#include "wlcss/segments.hpp"

#include <algorithm>
#include <limits>

#include "runtime/cached_array.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::wlcss {
namespace {

HostView segment_bytes(const std::vector<Segment>& segments) {
    return {segments.data(), {DType::u8, {segments.size() * sizeof(Segment)}}};
}

std::vector<Segment> whole_series(const IntegerSeries& series) {
    std::vector<Segment> segments;
    segments.reserve(series.size());
    for (std::size_t index = 0; index < series.size(); ++index) {
        require(series.length(index) <= max_stream_length, "wlcss: series ", index, " has ",
                series.length(index), " samples; the limit is ", max_stream_length);
        segments.push_back({static_cast<std::int64_t>(series.offset(index)),
                            static_cast<std::int32_t>(series.length(index)),
                            static_cast<std::int32_t>(index), 1, 1});
    }
    std::stable_sort(segments.begin(), segments.end(),
                     [](const Segment& a, const Segment& b) { return a.length > b.length; });
    return segments;
}

} // namespace

DeviceSeries::DeviceSeries(const Context& context, const IntegerSeries& series) {
    require(series.size() <= std::numeric_limits<std::int32_t>::max(), "wlcss: ", series.size(),
            " series are more than an i32 can count");
    auto layout = std::make_shared<SeriesLayout>();
    static_cast<SeriesSummary&>(*layout) = summary_of(series);
    const std::span<const std::int32_t> values = series.values();
    layout->segments = whole_series(series);
    layout->device_segments = context.upload(segment_bytes(layout->segments));
    const std::vector<std::int32_t> spare(widest_tile * series.channels(), values.front());
    layout->samples = context.empty(DType::i32, {values.size() + spare.size()});
    layout->samples.slice(0, 0, values.size()).upload({values, {values.size()}});
    layout->samples.slice(0, values.size(), layout->samples.size()).upload({spare, {spare.size()}});
    layout->total = series.offset(series.size());
    layout_ = std::move(layout);
}

std::size_t DeviceSeries::size() const noexcept {
    return layout_->segments.size();
}

std::size_t DeviceSeries::samples() const noexcept {
    return layout_->total;
}

std::size_t DeviceSeries::channels() const noexcept {
    return layout_->channels;
}

const SeriesLayout& layout_of(const DeviceSeries& series) noexcept {
    return *series.layout_;
}

std::size_t count_pieces(const SeriesLayout& series, std::size_t piece) {
    std::size_t count = 0;
    for (std::size_t rank = 0; rank < series.segments.size(); ++rank) {
        count += ceil_div(series.length_at(rank), piece);
    }
    return count;
}

Array cut_into_pieces(const Context& context, const SeriesLayout& series, std::size_t piece) {
    runtime::TableKey key("wlcss.pieces", piece);
    return runtime::cached_array(context, key.with_list<Segment>(series.segments), [&] {
        const auto step = static_cast<std::int64_t>(piece);
        std::vector<Segment> pieces;
        for (const Segment& whole : series.segments) {
            for (std::int64_t at = 0; at < whole.length; at += step) {
                const std::int64_t length = std::min(step, whole.length - at);
                pieces.push_back({whole.begin + at, static_cast<std::int32_t>(length), whole.series,
                                  at == 0 ? 1 : 0, at + length == whole.length ? 1 : 0});
            }
        }
        return HostArray::copy_of(segment_bytes(pieces));
    });
}

} // namespace powertrain::wlcss
