#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/wlcss/series.hpp>

/// The warping longest common subsequence of a template t and a stream s, in exact integers. With
/// d the distance between t[i] and s[j], and M = 0 where i < 0 or j < 0:
///
///     M[i][j] = M[i-1][j-1] + reward                                     if d <= accepted
///               max(M[i-1][j-1], M[i-1][j], M[i][j-1]) - penalty * d     otherwise
///
/// The trace is the last row of M, and the score is its last value.
namespace powertrain::wlcss {

/// R, P and E. None is negative.
struct Parameters {
    std::int32_t reward = 1;
    std::int32_t penalty = 0;
    std::int32_t accepted = 0;

    bool operator==(const Parameters&) const = default;
};

inline constexpr std::size_t max_symbols = 1024;

/// Distances between the symbols 0 to `symbols - 1`: a row for each symbol of the template, a
/// column for each of the stream. With no symbols the distance is the absolute difference. Either
/// way it is summed over the channels.
struct DistanceTable {
    std::size_t symbols = 0;
    std::vector<std::int32_t> distances{};

    bool operator==(const DistanceTable&) const = default;
};

struct ScoreOptions {
    DistanceTable table{};
};

struct SeriesLayout;

/// Series on the device, with what planning needs to know of them. Copies share the memory.
class POWERTRAIN_API DeviceSeries {
public:
    DeviceSeries(const Context& context, const IntegerSeries& series);

    /// The number of series, and of samples in all of them.
    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] std::size_t samples() const noexcept;
    [[nodiscard]] std::size_t channels() const noexcept;

private:
    friend const SeriesLayout& layout_of(const DeviceSeries& series) noexcept;

    std::shared_ptr<const SeriesLayout> layout_;
};

/// (sets, streams, templates) and (sets, templates, samples), for so many parameter sets.
POWERTRAIN_API Shape score_shape(const DeviceSeries& templates, const DeviceSeries& streams,
                                 std::size_t sets);
POWERTRAIN_API Shape trace_shape(const DeviceSeries& templates, const DeviceSeries& streams,
                                 std::size_t sets);

/// Every template's score on every stream under every parameter set: i32 (sets, streams,
/// templates). A job whose scores could leave i32 is refused before it starts. Streams that are
/// too few to fill the device are cut into pieces; the call then waits for their seams' checks.
POWERTRAIN_API Array score(const Context& context, const DeviceSeries& templates,
                           const DeviceSeries& streams, std::span<const Parameters> sets,
                           const ScoreOptions& options = {});
POWERTRAIN_API void score_into(const Context& context, const DeviceSeries& templates,
                               const DeviceSeries& streams, std::span<const Parameters> sets,
                               const Array& out, const ScoreOptions& options = {});

/// The same with whole traces: i32 (sets, templates, samples), the streams end to end.
POWERTRAIN_API Array trace(const Context& context, const DeviceSeries& templates,
                           const DeviceSeries& streams, std::span<const Parameters> sets,
                           const ScoreOptions& options = {});
POWERTRAIN_API void trace_into(const Context& context, const DeviceSeries& templates,
                               const DeviceSeries& streams, std::span<const Parameters> sets,
                               const Array& out, const ScoreOptions& options = {});

/// Both from series in host memory to any place, a piece at a time, so that the streams and the
/// result may be larger than the device.
POWERTRAIN_API void score_into(const Context& context, const IntegerSeries& templates,
                               const IntegerSeries& streams, std::span<const Parameters> sets,
                               const Writer& out, const ScoreOptions& options = {});
POWERTRAIN_API void trace_into(const Context& context, const IntegerSeries& templates,
                               const IntegerSeries& streams, std::span<const Parameters> sets,
                               const Writer& out, const ScoreOptions& options = {});

} // namespace powertrain::wlcss
