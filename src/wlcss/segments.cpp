#include "wlcss/segments.hpp"

#include <algorithm>
#include <limits>

#include "runtime/cached_array.hpp"
#include "runtime/small_upload.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::wlcss {
namespace {

HostView segment_bytes(const std::vector<Segment>& segments) {
    return {segments.data(), {DType::u8, {segments.size() * sizeof(Segment)}}};
}

/// A short list does not wait for the kernels that are queued.
Array upload_segments(const Context& context, const std::vector<Segment>& segments) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(segments));
    return bytes.size() <= runtime::largest_small_upload ? runtime::upload_small(context, bytes)
                                                         : context.upload(segment_bytes(segments));
}

/// With a tile's worth of valid values after them.
Array upload_padded(const Context& context, const IntegerSeries& series) {
    const std::span<const std::int32_t> values = series.values();
    std::vector<std::int32_t> spare(widest_tile * series.channels(), values.front());
    if (4 * (values.size() + spare.size()) <= runtime::largest_small_upload) {
        spare.insert(spare.begin(), values.begin(), values.end());
        return runtime::upload_small(context, std::as_bytes(std::span(spare)));
    }
    Array samples = context.empty(DType::i32, {values.size() + spare.size()});
    samples.slice(0, 0, values.size()).upload({values, {values.size()}});
    samples.slice(0, values.size(), samples.size()).upload({spare, {spare.size()}});
    return samples;
}

} // namespace

SeriesLayout lay_out(const Context& context, const SeriesSummary& range,
                     std::span<const std::size_t> lengths, const Array& samples) {
    require(lengths.size() <= std::numeric_limits<std::int32_t>::max(), "wlcss: ", lengths.size(),
            " series are more than an i32 can count");
    SeriesLayout layout{range, samples};
    layout.segments.reserve(lengths.size());
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        require(lengths[index] <= max_stream_length, "wlcss: series ", index, " has ",
                lengths[index], " samples; the limit is ", max_stream_length);
        layout.segments.push_back({static_cast<std::int64_t>(layout.total),
                                   static_cast<std::int32_t>(lengths[index]),
                                   static_cast<std::int32_t>(index), 1, 1});
        layout.total += lengths[index];
    }
    std::stable_sort(layout.segments.begin(), layout.segments.end(),
                     [](const Segment& a, const Segment& b) { return a.length > b.length; });
    layout.longest = layout.length_at(0);
    layout.device_segments = upload_segments(context, layout.segments);
    return layout;
}

DeviceSeries::DeviceSeries(const Context& context, const IntegerSeries& series) {
    const SeriesSummary summary = summary_of(series);
    const Array samples = upload_padded(context, series);
    std::vector<std::size_t> lengths(series.size());
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        lengths[index] = series.length(index);
    }
    layout_ = std::make_shared<SeriesLayout>(lay_out(context, summary, lengths, samples));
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
