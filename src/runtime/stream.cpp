#include "runtime/stream.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "runtime/array_checks.hpp"
#include "runtime/driver.hpp"
#include "runtime/slot.hpp"
#include "runtime/transfer.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace runtime {
namespace {

/// The first byte of a view, and the one past its last.
std::array<const std::byte*, 2> byte_range(const HostView& view) {
    const auto* const start = static_cast<const std::byte*>(view.data());
    const auto element = static_cast<std::ptrdiff_t>(size_of(view.dtype()));
    std::array range{start, start + element};
    for (std::size_t axis = 0; axis < view.rank(); ++axis) {
        const auto reach = static_cast<std::ptrdiff_t>(view.extent(axis) - 1) * view.stride(axis);
        range[reach < 0 ? 0 : 1] += reach * element;
    }
    return range;
}

bool overlap_in_memory(const Endpoint& first, const Endpoint& second) {
    if (first.in_memory() == nullptr || second.in_memory() == nullptr || first.size() == 0 ||
        second.size() == 0) {
        return false;
    }
    const auto one = byte_range(*first.in_memory());
    const auto other = byte_range(*second.in_memory());
    return std::less()(one[0], other[1]) && std::less()(other[0], one[1]);
}

/// Sections then follow the endpoint's blocks, which are not read or written twice.
Shape grain_with_blocks(Shape grain, const Endpoint& endpoint) {
    for (std::size_t axis = 0; axis < grain.rank(); ++axis) {
        grain[axis] = std::lcm(grain[axis], endpoint.storage().block[axis]);
    }
    return grain;
}

std::size_t elements_of_grain(const Shape& shape, const Shape& grain) {
    std::size_t elements = 1;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        elements *= grain[axis] == 0 ? shape[axis] : std::min(grain[axis], shape[axis]);
    }
    return elements;
}

} // namespace

std::vector<Section> plan_sections(const Context& context, const Shape& shape,
                                   const StreamPlan& plan,
                                   std::span<const Endpoint* const> endpoints) {
    if (plan.single_grains) {
        return cut_into_sections(shape, {.grain = plan.grain});
    }
    std::size_t slotted = 0;
    std::size_t largest = plan.scratch_bytes;
    for (const Endpoint* const endpoint : endpoints) {
        slotted += needs_no_slot(context.device(), *endpoint) ? 0 : endpoint->bytes();
        largest = std::max(largest, endpoint->on_device() != nullptr ? 0 : endpoint->bytes());
    }
    const auto elements_within = [&](std::size_t limit, std::size_t bytes) {
        const double share =
            static_cast<double>(limit) / static_cast<double>(std::max(limit, bytes));
        return static_cast<std::size_t>(share * static_cast<double>(shape.size()));
    };
    const MemoryBudget budget = memory_budget(context, plan.memory);
    // A section's source may be more than its share, as under a turn or a filter.
    const std::size_t most =
        std::min(elements_within(budget.total, held_copies(context) * slotted + plan.scratch_bytes),
                 elements_within(context.device().max_allocation / 2, largest));
    Cuts cuts{.elements = std::min(most, elements_within(preferred_piece_bytes(slotted), slotted)),
              .grain = plan.grain};
    for (const Endpoint* const endpoint : endpoints) {
        const Shape coarser = grain_with_blocks(cuts.grain, *endpoint);
        if (endpoint->rank() == shape.rank() && elements_of_grain(shape, coarser) <= most) {
            cuts.grain = coarser;
        }
    }
    return cut_into_sections(shape, cuts);
}

void stream(const Context& context, const Reader& source, const Writer& out, const StreamPlan& plan,
            SourceOf source_of, LaunchSection launch) {
    if (source.on_device() != nullptr && out.on_device() != nullptr) {
        const Section whole = whole_section(out.shape());
        launch(section_of(*source.on_device(), source_of(whole)), *out.on_device(), whole);
        return;
    }
    const Reader input = safe_from(source, out);
    const std::vector<Section> sections =
        plan_sections(context, out.shape(), plan, std::array<const Endpoint*, 2>{&out, &input});
    const HostView* const host = input.in_memory();
    if (sections.size() == 1 && out.on_device() != nullptr && plan.progress == nullptr &&
        !context.device().shares_host_memory && host != nullptr && host->is_contiguous() &&
        host->bytes() <= largest_brief_upload) {
        launch(context.upload(section_of(*host, source_of(sections[0]))), *out.on_device(),
               sections[0]);
        return;
    }
    drive(context, {.pieces = sections.size(),
                    .piece =
                        [&](std::size_t index) {
                            return Piece{{section_of(input, source_of(sections[index]))},
                                         {section_of(out, sections[index])}};
                        },
                    .launch = [&](std::size_t index, auto inputs,
                                  auto outputs) { launch(inputs[0], outputs[0], sections[index]); },
                    .progress = plan.progress != nullptr ? *plan.progress : Progress()});
}

void stream(const Context& context, const Reader& source, const Writer& out, const StreamPlan& plan,
            LaunchSection launch) {
    const auto same_indices = [&](const Section& section) {
        Section needed = whole_section(source.shape());
        for (std::size_t axis = 0; axis < plan.grain.rank(); ++axis) {
            if (plan.grain[axis] != 0) {
                needed.origin[axis] = section.origin[axis];
                needed.shape[axis] = section.shape[axis];
            }
        }
        return needed;
    };
    // In place, each piece is read into a slot before it is written, so no copy of all is needed.
    const bool in_place = overlap_in_memory(source, out) && source.shape() == out.shape() &&
                          source.dtype() == out.dtype() && source.strides() == out.strides() &&
                          source.in_memory()->data() == out.in_memory()->data();
    if (in_place) {
        const Reader by_parts(
            source.dtype(), source.shape(),
            [&](const Shape& origin, const MutableHostView& part) { source.read(origin, part); });
        stream(context, by_parts, out, plan, same_indices, launch);
    } else {
        stream(context, source, out, plan, same_indices, launch);
    }
}

bool overlap_on_device(const Endpoint& first, const Endpoint& second) {
    return first.on_device() != nullptr && second.on_device() != nullptr &&
           may_overlap(*first.on_device(), *second.on_device());
}

Reader safe_from(const Reader& source, const Writer& out) {
    return overlap_in_memory(source, out) ? Reader(source.read_all()) : source;
}

Array whole_on_device(const Context& context, const Reader& source) {
    if (source.on_device() != nullptr) {
        return *source.on_device();
    }
    if (source.in_memory() != nullptr) {
        return context.upload(*source.in_memory());
    }
    Array array = context.empty(source.dtype(), source.shape());
    stream_into(context, source, array);
    return array;
}

void with_whole_on_device(const Context& context, const Reader& source,
                          FunctionRef<void(const Array& whole)> work) {
    if (source.on_device() != nullptr) {
        work(*source.on_device());
        return;
    }
    drive(context, {.pieces = 1,
                    .piece = [&](std::size_t) { return Piece{{source}}; },
                    .launch = [&](std::size_t, auto inputs, auto) { work(inputs[0]); }});
}

} // namespace runtime

void stream_into(const Context& context, const Reader& source, const Writer& out) {
    require_layout("stream: the output", out, source.dtype(), source.shape());
    runtime::stream(context, source, out, {.grain = filled_shape(out.rank(), 1)},
                    [&](const Array& from, const Array& to, const Section& /*section*/) {
                        copy_into(context, from, to);
                    });
}

} // namespace powertrain
