#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace powertrain::cuda {

/// Series end to end: series `i` is `values[offsets[i]]` up to `values[offsets[i + 1]]`.
struct WlcssSeries {
    std::vector<std::int32_t> values;
    std::vector<std::int32_t> offsets;
};

/// The original WLCSS kernel: a block for each template and stream, and a thread for each
/// parameter set.
class WlcssOriginal {
public:
    /// Where a thread keeps its column. The original takes it from the device heap.
    enum class Column { heap, thread_local_array };

    /// `sets` holds R, P and E for each of at most 1,024 sets. The original always stores traces;
    /// without `trace` this stores only the scores, as wlcss::score does.
    WlcssOriginal(const WlcssSeries& templates, const WlcssSeries& streams,
                  const std::vector<std::int32_t>& sets, Column column, bool trace);
    WlcssOriginal(const WlcssOriginal&) = delete;
    WlcssOriginal& operator=(const WlcssOriginal&) = delete;
    ~WlcssOriginal();

    /// Gives the kernel's milliseconds.
    double run();

    /// In the layout of wlcss::trace or wlcss::score.
    void download(std::int32_t* out) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// From a powertrain::wlcss::IntegerSeries.
template <class Series> WlcssSeries flatten(const Series& series) {
    WlcssSeries flat{{series.values().begin(), series.values().end()}, {}};
    for (std::size_t index = 0; index <= series.size(); ++index) {
        flat.offsets.push_back(static_cast<std::int32_t>(series.offset(index)));
    }
    return flat;
}

/// From a list of powertrain::wlcss::Parameters.
template <class Sets> std::vector<std::int32_t> flatten_sets(const Sets& sets) {
    std::vector<std::int32_t> flat;
    for (const auto& set : sets) {
        flat.insert(flat.end(), {set.reward, set.penalty, set.accepted});
    }
    return flat;
}

} // namespace powertrain::cuda
