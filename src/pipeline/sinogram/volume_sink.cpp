#include "pipeline/sinogram/volume_sink.hpp"

#include <cmath>

#include <powertrain/sinogram/slices.hpp>

namespace powertrain::io {

VolumeSink::VolumeSink(Context context, std::vector<Writer> levels,
                       const std::array<double, 2>& range)
    : context_(std::move(context)), levels_(std::move(levels)), range_(range),
      pairs_(levels_.size()) {}

SlabCost VolumeSink::cost(SlabCost slices) const {
    const DType dtype = levels_.front().dtype();
    const std::size_t floats = slices.outputs;
    const std::size_t slice = levels_.front().extent(1) * levels_.front().extent(2) * sizeof(float);
    // A slab of one slice may complete one of each level, which is a third more.
    const std::size_t all = levels_.size() > 1 ? floats + floats / 3 : floats;
    slices.outputs = all / sizeof(float) * size_of(dtype);
    slices.scratch += (dtype == DType::f32 ? 0 : all) + (levels_.size() > 1 ? 3 * slice : 0);
    return slices;
}

std::size_t VolumeSink::completed(std::size_t level, std::size_t end) const {
    return end == levels_.front().extent(0) ? levels_[level].extent(0) : end >> level;
}

std::vector<Writer> VolumeSink::outputs(const Slab& slab) const {
    std::vector<Writer> parts;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        parts.push_back(
            levels_[level].slice(0, completed(level, slab.begin), completed(level, slab.end())));
    }
    return parts;
}

Array VolumeSink::room(std::span<const Array> outputs) const {
    const Array& out = outputs.front();
    return out.dtype() == DType::f32 ? out : context_.empty(DType::f32, out.shape());
}

void VolumeSink::halve(std::size_t level, Array slices, bool last, const Array& out) {
    Pair& pair = pairs_[level];
    const auto keep = [&](std::size_t place, std::size_t index) {
        if (pair.slices.size() == 0) {
            pair.slices = context_.empty(DType::f32, {2, slices.extent(1), slices.extent(2)});
        }
        copy_into(context_, slices.select(0, index), pair.slices.select(0, place));
    };
    std::size_t first = 0;
    if (pair.waits && slices.extent(0) > 0) {
        keep(1, first++);
        sino::halve_into(context_, pair.slices, out.slice(0, 0, 1));
        pair.waits = false;
    }
    const std::size_t end = slices.extent(0) - (last ? 0 : (slices.extent(0) - first) % 2);
    if (first < end) {
        sino::halve_into(context_, slices.slice(0, first, end), out.slice(0, first, out.extent(0)));
    }
    if (end < slices.extent(0)) {
        keep(0, end);
        pair.waits = true;
    }
}

void VolumeSink::deliver(const Slab& slab, const Array& slices, std::span<const Array> outputs) {
    Array level = slices;
    for (std::size_t index = 0; index < levels_.size() && level.size() > 0; ++index) {
        if (outputs[index].dtype() != DType::f32) {
            sino::finish_into(context_, level, outputs[index], {.range = range_});
        }
        if (index + 1 < levels_.size()) {
            const Array next = room(outputs.subspan(index + 1));
            halve(index, level, slab.end() == levels_.front().extent(0), next);
            level = next;
        }
    }
}

void RangeFinder::add(std::span<const float> values) {
    count_ += static_cast<std::size_t>(std::count_if(
        values.begin(), values.end(), [](float value) { return std::isfinite(value); }));
    float sign = 1;
    for (std::vector<float>& kept : extremes_) {
        const float limit = kept.size() == kept_ ? kept.back() : INFINITY;
        for (const float value : values) {
            if (std::isfinite(value) && sign * value < limit) {
                kept.push_back(sign * value);
            }
        }
        const std::size_t count = std::min(kept_, kept.size());
        std::partial_sort(kept.begin(), kept.begin() + static_cast<std::ptrdiff_t>(count),
                          kept.end());
        kept.resize(count);
        kept.shrink_to_fit();
        sign = -sign;
    }
}

std::array<double, 2> RangeFinder::range() const {
    if (count_ < 2) {
        return {0, 1};
    }
    const double rank = 0.001 * static_cast<double>(count_ - 1);
    const auto below = static_cast<std::size_t>(rank);
    // As f32, which prints in few digits, and then gives the same slices when it is typed in.
    const auto percentile = [&](const std::vector<float>& kept) {
        return static_cast<float>(std::lerp(kept[below], kept[below + 1], rank - std::floor(rank)));
    };
    const double low = percentile(extremes_[0]);
    const double high = -percentile(extremes_[1]);
    return {low, high > low ? high : low + 1};
}

} // namespace powertrain::io
