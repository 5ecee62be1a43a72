#pragma once

#include <cstdint>
#include <span>

#include "wlcss/segments.hpp"

namespace powertrain::wlcss {

/// Lets one stream under one parameter set arrive over several calls, and follows each path's
/// start.
struct Carry {
    /// u32 (samples of all templates, 2): each template's column of scores and starts. Zeros
    /// before the first call.
    Array columns;
    /// Receives the start of the path to each value of the trace: u32, laid out as the trace is.
    Array starts;
    /// The number of the stream's first sample in this call. Numbers wrap round at 2^32.
    std::uint32_t position = 0;
};

/// The work of score_into or trace_into. With `carry`, a trace's samples lie side by side.
struct Walk {
    const SeriesLayout& templates;
    const SeriesLayout& streams;
    std::span<const Parameters> sets;
    const DistanceTable& table;
    const Array& out;
    bool trace = false;
    const Carry* carry = nullptr;
};

/// Checks the series and the parameters, and enqueues the work.
void run_walk(const Context& context, const Walk& walk);

} // namespace powertrain::wlcss
