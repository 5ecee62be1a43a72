#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/progress.hpp>

#include "support/function_ref.hpp"
#include "support/sections.hpp"

// How an operation takes Readers and Writers: it says how its result divides, and the driver does
// the rest. With both on the device, this is one call of `launch` and allocates nothing.
namespace powertrain::runtime {

struct StreamPlan {
    /// The result is cut at multiples of this. An axis whose grain is 0 or is left out stays whole.
    Shape grain{};
    /// Each section is one grain, for work whose source grows faster than a longer section does.
    bool single_grains = false;
    /// What the kernels would take on the device, besides input and output, for the whole result.
    std::size_t scratch_bytes = 0;
    /// As for memory_budget.
    std::size_t memory = 0;
    /// Counts pieces.
    const Progress* progress = nullptr;
};

/// `source` holds the section of the input that `section` of the result needs.
using LaunchSection =
    FunctionRef<void(const Array& source, const Array& out, const Section& section)>;
using SourceOf = FunctionRef<Section(const Section& section)>;

/// `launch` must not overwrite its source.
void stream(const Context& context, const Reader& source, const Writer& out, const StreamPlan& plan,
            SourceOf source_of, LaunchSection launch);

/// For a result whose sections need the same indices of the input, along the axes that are cut.
void stream(const Context& context, const Reader& source, const Writer& out, const StreamPlan& plan,
            LaunchSection launch);

/// For work with more inputs or outputs, which calls `drive` itself: the sections of `shape` that
/// make good pieces, if each takes its share of all `endpoints`.
std::vector<Section> plan_sections(const Context& context, const Shape& shape,
                                   const StreamPlan& plan,
                                   std::span<const Endpoint* const> endpoints);

/// Whether both are on the device and may share an element, which most operations refuse.
bool overlap_on_device(const Endpoint& first, const Endpoint& second);

/// The source, or a copy of it if it lies in host memory that `out` overwrites.
Reader safe_from(const Reader& source, const Writer& out);

/// The array itself if it is on the device, else an upload of all of it.
Array whole_on_device(const Context& context, const Reader& source);

/// The same for the time of a call, which lets a device use host memory where it lies.
void with_whole_on_device(const Context& context, const Reader& source,
                          FunctionRef<void(const Array& whole)> work);

} // namespace powertrain::runtime
