#include "isochrone/access/search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/driver.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

// As in cl/isochrone/search.cl, search_space.cl and arrivals.cl.
constexpr std::uint32_t search_overflowed = 2;
constexpr std::size_t book_words = 6;
constexpr std::size_t state_words = 5;
constexpr std::size_t link_bytes = 16;
constexpr std::uint32_t second_entry = 0x80000000U;

/// Of one search in one launch, so that no display's watchdog ends it.
constexpr std::uint32_t turns_per_launch = 1U << 17U;

using PlaceEntry = std::array<std::uint32_t, 4>;

/// Calls `add(node, entry)` for each node through which the place is reached.
template <class Add>
void list_place(const Anchor& anchor, std::uint32_t number, bool backward, const Add& add) {
    const std::array<std::uint32_t, 2>& times = backward ? anchor.leave : anchor.arrive;
    // A place at a node is reached no sooner by way of the other.
    const bool second = anchor.fraction > 0 && times[1] != never;
    const bool first = !second || (anchor.fraction < 1 && times[0] != never);
    if (first) {
        add(anchor.nodes[0],
            PlaceEntry{number, times[0], second ? anchor.nodes[1] : no_node, times[1]});
    }
    if (second) {
        add(anchor.nodes[1], PlaceEntry{number | second_entry, times[1],
                                        first ? anchor.nodes[0] : no_node, times[0]});
    }
}

} // namespace

PlaceLists::PlaceLists(const Locations& places, bool from_places,
                       FunctionRef<bool(std::size_t)> wanted)
    : anchors(LocationState::of(places).on_device), backward(from_places) {
    const LocationState& state = LocationState::of(places);
    const TravelState& travel = TravelState::of(state.travel);
    const auto for_each_entry = [&](const auto& add) {
        for (std::uint32_t number = 0; number < places.size(); ++number) {
            if (!state.is_placed(number) || !wanted(number)) {
                continue;
            }
            if (travel.is_friction()) {
                add(state.anchors[number], PlaceEntry{number});
            } else {
                list_place(state.anchor(number), number, backward, add);
            }
        }
    };
    std::vector<std::uint32_t> firsts(travel.nodes + 2);
    for_each_entry([&](std::uint32_t node, const PlaceEntry& /*entry*/) { ++firsts[node + 2]; });
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    const std::size_t words = travel.is_friction() ? 1 : PlaceEntry().size();
    std::vector<std::uint32_t> lists((firsts.back() + 1) * words);
    for_each_entry([&](std::uint32_t node, const PlaceEntry& entry) {
        std::copy_n(entry.begin(), words, &lists[firsts[node + 1]++ * words]);
    });
    starts = travel.context.upload(firsts, {firsts.size()});
    entries = travel.context.upload(lists, {lists.size()});
}

Searches::Searches(const Locations& origins, const PlaceLists& places, std::uint32_t limit,
                   std::size_t memory)
    : origins_(LocationState::of(origins)), travel_(TravelState::of(origins_.travel)),
      places_(places), limit_(limit),
      memory_(memory != 0 ? runtime::memory_budget(travel_.context, memory).total
                          : travel_.context.device().memory / 8) {}

void Searches::run(const OriginOrder& order, FunctionRef<void()> on_wave,
                   const Progress& progress) {
    order_ = order.numbers;
    if (order.count > states_.extent(0) * form_.lanes()) {
        make_room(places_.slots_hint, order.count, false);
    }
    for (first_ = 0; first_ < order.count;) {
        if (progress) {
            progress(first_, order.count);
        }
        end_ = std::min<std::size_t>(order.count, first_ + states_.extent(0) * form_.lanes());
        if (search_wave(false)) {
            on_wave();
            first_ = end_;
        } else {
            places_.slots_hint = 2 * slots_;
            make_room(2 * std::size_t{slots_}, order.count - first_, false);
        }
    }
    if (progress) {
        progress(order.count, order.count);
    }
}

Array Searches::nearest_of(const OriginOrder& order) {
    order_ = order.numbers;
    first_ = 0;
    end_ = order.count;
    make_room(travel_.nodes, 1, true);
    search_wave(true);
    states_ = {};
    return times_.reshape({slots_ + 1, form_.lanes()});
}

Kernel Searches::kernel(std::string_view file, std::string_view name,
                        runtime::Defines defines) const {
    defines.add({"FRICTION", travel_.is_friction()})
        .add({"ARCS", travel_.arcs_of_node})
        .add({"TEAM", form_.team})
        .add({"VECTOR", form_.vector});
    Kernel built = runtime::builtin_kernel(travel_.context, file, name, defines, {form_.group});
    if (built.group().x < form_.team) {
        throw DeviceError(concat("kernel ", name, " needs groups of ", form_.team, " work-items"));
    }
    return built;
}

Searches::Form Searches::form_of(bool wide) const {
    const Context& context = travel_.context;
    const char* row = wide && travel_.is_friction() ? "access.raster_group" : "access.group";
    Form form{.group = runtime::fit_group(context.device(), {runtime::tuned(context, row)}).x};
    if (wide) {
        form.team = std::min(runtime::tuned(context, "access.team"), form.group);
        form.vector = runtime::tuned(context, "access.vector");
    }
    while (form.group / form.team * travel_.arcs_of_node * link_bytes >
           runtime::usable_local_memory(context.device())) {
        form.group /= 2;
    }
    return form;
}

void Searches::make_room(std::size_t wanted_slots, std::size_t origins, bool merged) {
    const Context& context = travel_.context;
    const Device& device = context.device();
    times_ = books_ = states_ = {};
    std::size_t searches = 0;
    // Few lanes suit origins too few to fill the device, and searches too large for its memory.
    for (const bool wide : {true, false}) {
        form_ = form_of(wide);
        // Half of the slots stay free, and the claims of one step fit in a quarter.
        const std::size_t least =
            std::max<std::size_t>(4 * form_.group / form_.team * travel_.arcs_of_node, 1024);
        slots_ = std::min<std::size_t>(std::max(least, wanted_slots), travel_.nodes);
        const std::size_t bytes = (slots_ + 1) * sizeof(std::uint32_t);
        searches = std::min(memory_ / (bytes * (form_.lanes() + book_words)),
                            device.max_allocation / (bytes * std::max(form_.lanes(), book_words)));
        if (!merged && searches > 0 &&
            (form_.group == 1 || origins >= form_.lanes() * device.compute_units / 2)) {
            break;
        }
    }
    searches = std::clamp<std::size_t>(
        searches, 1,
        std::min(ceil_div(origins, form_.lanes()),
                 device.compute_units * runtime::tuned(context, "access.searches")));
    times_ = context.empty(DType::u32, {searches, slots_ + 1, form_.lanes()});
    books_ = context.empty(DType::u32, {searches, book_words, slots_});
    states_ = context.zeros(DType::u32, {searches, state_words});
    fill(context, times_, limit_ + 1);
    fill(context, books_, no_node);
}

bool Searches::search_wave(bool merged) {
    const auto on_wave = [&](const char* name, const auto&... rest) {
        const Kernel chosen = kernel("isochrone/search.cl", name, {});
        chosen(runtime::whole_groups(chosen, {merged ? 1 : wave_searches()}), travel_.arcs,
               travel_.nodes, travel_.width, std::uint32_t{places_.backward != merged}, times_,
               books_, states_, slots_, multiplier(), shift(), limit_, rest...);
    };
    on_wave("start_searches", origins_.on_device, order_, first_, end_, std::uint32_t{merged});
    for (;;) {
        const Array flags = travel_.context.zeros(DType::u32, {1});
        on_wave("run_searches", holds_all_nodes() ? slots_ : slots_ / 2, turns_per_launch, flags);
        const std::uint32_t outcome = flags.download().values<std::uint32_t>()[0];
        if (outcome == 0 || (outcome & search_overflowed) != 0) {
            return outcome == 0;
        }
    }
}

std::size_t Searches::wave_searches() const {
    return ceil_div(end_ - first_, form_.lanes());
}

std::uint32_t Searches::multiplier() const {
    return holds_all_nodes() ? 1 : 0x9e3779b1U;
}

std::uint32_t Searches::shift() const {
    return holds_all_nodes() ? 0 : std::countl_zero(slots_ - 1);
}

void require_same_travel(const Locations& first, const Locations& second) {
    require(&TravelState::of(LocationState::of(first).travel) ==
                &TravelState::of(LocationState::of(second).travel),
            "isochrone: the origins and the places were made for different networks or rasters");
}

} // namespace powertrain::isochrone
