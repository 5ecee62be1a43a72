#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "isochrone/access/travel.hpp"
#include "runtime/builtin_kernel.hpp"

// The host's side of cl/isochrone/search.cl and arrivals.cl.
namespace powertrain::isochrone {

/// The places that are reached through each node.
struct PlaceLists {
    /// `wanted` says which of those that are placed to list.
    PlaceLists(const Locations& places, bool backward, FunctionRef<bool(std::size_t)> wanted);

    Array anchors;
    Array starts;
    Array entries;
    /// Times run from the places to the origins.
    bool backward;
    /// The slots that earlier searches turned out to need, where the next ones start.
    mutable std::atomic<std::uint32_t> slots_hint = 0;
};

/// Searches from origins, in waves of as many as memory holds. The room for each doubles, and the
/// wave starts again, whenever one outgrows it.
class Searches {
public:
    /// `memory` is as in AccessOptions. The lists must outlive this.
    Searches(const Locations& origins, const PlaceLists& places, std::uint32_t limit,
             std::size_t memory);

    /// Calls `on_wave` when the searches of a wave are finished, for it to `launch` on them.
    void run(const OriginOrder& order, FunctionRef<void()> on_wave, const Progress& progress = {});

    /// Launches a group for each search of the wave, `layers` times over. The kernel's parameters
    /// are `backward`, SPACE_, ORIGIN_ and PLACE_PARAMETERS, and then `rest`.
    template <class... Rest>
    void launch(std::string_view file, std::string_view name, runtime::Defines defines,
                std::size_t layers, const Rest&... rest) const {
        const Kernel chosen = kernel(file, name, defines);
        chosen(runtime::whole_groups(chosen, {wave_searches(), layers}),
               std::uint32_t{places_.backward}, times_, books_, states_, slots_, multiplier(),
               shift(), limit_, origins_.on_device, order_, first_, end_, places_.anchors,
               places_.starts, places_.entries, rest...);
    }

    /// One search from all of `order` at once, against the lists' direction. Gives u32 (nodes + 1,
    /// lanes), whose first lane is each node's least time to any of them.
    Array nearest_of(const OriginOrder& order);

    /// In the form that was used last.
    [[nodiscard]] Kernel kernel(std::string_view file, std::string_view name,
                                runtime::Defines defines) const;

private:
    /// How a search's lanes lie on a work-group.
    struct Form {
        std::size_t team = 1;
        std::size_t vector = 2;
        std::size_t group = 1;

        [[nodiscard]] std::size_t lanes() const { return team * vector; }
    };

    [[nodiscard]] Form form_of(bool wide) const;
    void make_room(std::size_t wanted_slots, std::size_t origins, bool merged);
    /// False if some search outgrew its slots.
    bool search_wave(bool merged);
    [[nodiscard]] std::size_t wave_searches() const;
    [[nodiscard]] bool holds_all_nodes() const { return slots_ == travel_.nodes; }
    [[nodiscard]] std::uint32_t multiplier() const;
    [[nodiscard]] std::uint32_t shift() const;

    const LocationState& origins_;
    const TravelState& travel_;
    const PlaceLists& places_;
    std::uint32_t limit_;
    std::size_t memory_;
    Form form_;
    std::uint32_t slots_ = 0;
    Array times_;
    Array books_;
    Array states_;
    /// The present wave.
    Array order_;
    std::uint32_t first_ = 0;
    std::uint32_t end_ = 0;
};

/// Throws unless both were made for the same Travel.
void require_same_travel(const Locations& first, const Locations& second);

} // namespace powertrain::isochrone
