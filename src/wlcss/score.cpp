#include <powertrain/wlcss/score.hpp>

#include "support/require.hpp"
#include "wlcss/walk.hpp"

namespace powertrain::wlcss {

Shape score_shape(const DeviceSeries& templates, const DeviceSeries& streams, std::size_t sets) {
    return {sets, streams.size(), templates.size()};
}

Shape trace_shape(const DeviceSeries& templates, const DeviceSeries& streams, std::size_t sets) {
    return {sets, templates.size(), streams.samples()};
}

Array score(const Context& context, const DeviceSeries& templates, const DeviceSeries& streams,
            std::span<const Parameters> sets, const ScoreOptions& options) {
    Array out = context.empty(DType::i32, score_shape(templates, streams, sets.size()));
    score_into(context, templates, streams, sets, out, options);
    return out;
}

void score_into(const Context& context, const DeviceSeries& templates, const DeviceSeries& streams,
                std::span<const Parameters> sets, const Array& out, const ScoreOptions& options) {
    require_layout("wlcss score: the output", out, DType::i32,
                   score_shape(templates, streams, sets.size()));
    run_walk(context, {layout_of(templates), layout_of(streams), sets, options.table, out});
}

Array trace(const Context& context, const DeviceSeries& templates, const DeviceSeries& streams,
            std::span<const Parameters> sets, const ScoreOptions& options) {
    Array out = context.empty(DType::i32, trace_shape(templates, streams, sets.size()));
    trace_into(context, templates, streams, sets, out, options);
    return out;
}

void trace_into(const Context& context, const DeviceSeries& templates, const DeviceSeries& streams,
                std::span<const Parameters> sets, const Array& out, const ScoreOptions& options) {
    require_layout("wlcss trace: the output", out, DType::i32,
                   trace_shape(templates, streams, sets.size()));
    run_walk(context, {layout_of(templates), layout_of(streams), sets, options.table, out, true});
}

} // namespace powertrain::wlcss
