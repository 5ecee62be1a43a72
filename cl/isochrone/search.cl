// Least times from many origins, a work-group for each search. A node whose times may fall waits
// for its turn, takes the best that its neighbours offer, and wakes those to whom it offers better.
// The order changes only how often that happens, never the result.
//
// New nodes wait until a horizon passes them, while known ones go at once. So the corrections for
// the farther origins catch up with the front, and most nodes settle all lanes in a few turns.

#include "isochrone/search_space.cl"

// On a waiting slot: it has had a turn before.
#define KNOWN 0x80000000u

// What a launch tells the host.
#define UNFINISHED 1
#define OVERFLOWED 2

typedef struct {
    uint claimed;
    uint waiting;
    uint active;
    uint least_due;
} Counts;

INLINE uint claim_slot(Space space, __local Counts* counts, uint node) {
    for (uint slot = node * space.multiplier >> space.shift;;
         slot = (slot + 1) & (space.slots - 1)) {
        const uint held = claim_if_free(space.keys + slot, node);
        if (held == NO_NODE) {
            space.claimed[local_add(&counts->claimed, 1)] = slot;
        }
        if (held == NO_NODE || held == node) {
            return slot;
        }
    }
}

INLINE void wake(Space space, __local Counts* counts, __global uint* waiting, uint slot, uint due) {
    const uint before = global_min(space.due + slot, due);
    if (before >= IDLE) {
        waiting[local_add(&counts->waiting, 1)] = before == IDLE ? slot | KNOWN : slot;
    }
}

// Clears what the last search left. If `merged`, one search takes all origins in its first lane.
KERNEL void start_searches(TRAVEL_PARAMETERS, SPACE_PARAMETERS, ORIGIN_PARAMETERS, uint merged) {
    __local Counts counts;
    const Space space = SPACE_OF(group_index(0));
    const uint me = get_local_id(0);
    const uint used = space.state->claimed;
    for (uint at = own_team(); at < used; at += TEAMS) {
        const uint slot = space.claimed[at];
        *own_times(space, slot) = limit + 1;
        if (own_member() == 0) {
            space.keys[slot] = NO_NODE;
            space.due[slot] = UNSEEN;
        }
    }
    if (me == 0) {
        counts.claimed = counts.waiting = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const uint own_first = first + group_index(0) * LANES;
    const uint count = merged ? end - own_first : min(end - own_first, (uint)LANES);
    for (uint at = me; at < count * ENDS; at += GROUP_X) {
        __global const Anchor* origin = origins + order[own_first + at / ENDS];
        // Even an end that is too far gets a slot, through which places on the segment are found.
        const uint slot = claim_slot(space, &counts, END_NODE(origin, at % ENDS));
        const uint time = END_TIME(origin, at % ENDS, backward);
        if (time <= limit) {
            __global uint* lanes = (__global uint*)(space.times + (ulong)slot * TEAM);
            global_min(lanes + (merged ? 0 : at / ENDS), time);
            wake(space, &counts, space.waiting, slot, time);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (me == 0) {
        const SearchState state = {counts.claimed, counts.waiting, 0, 0, min(limit / 16, 60000u)};
        *space.state = state;
    }
}

// An arc of the node whose turn it is.
typedef struct {
    uint slot;
    uint outward;
    uint inward;
    // The least time that the node offers its neighbour, in lanes where that is an improvement.
    uint offer;
} Link;

// Sorts the waiting into those whose turn it is and those who wait on.
INLINE void choose_active(Space space, __local Counts* counts, __global const uint* waiting,
                          uint count, __global uint* next, uint horizon) {
    uint least = UNSEEN;
    for (uint at = get_local_id(0); at < count; at += GROUP_X) {
        const uint entry = waiting[at];
        const uint slot = entry & ~KNOWN;
        const uint due = entry >= KNOWN ? 0 : space.due[slot];
        if (due <= horizon) {
            space.due[slot] = IDLE;
            space.active[local_add(&counts->active, 1)] = slot;
        } else {
            next[local_add(&counts->waiting, 1)] = slot;
            least = min(least, due);
        }
    }
    if (least != UNSEEN) {
        local_min(&counts->least_due, least);
    }
}

INLINE Times best_times(Space space, uint slot, __local Link* links) {
    Times theirs[ARCS];
    Times best = *own_times(space, slot);
    UNROLLED(arc, ARCS) {
        theirs[arc] = *own_times(space, links[arc].slot);
        best = min(best, theirs[arc] + links[arc].inward);
    }
    UNROLLED(arc, ARCS) {
        const Times offers = best + links[arc].outward;
        const uint offer = LEAST(offers | WIDE(as_uint)(offers >= theirs[arc]));
        if (TEAM == 1) {
            links[arc].offer = offer;
        } else if (offer != UNSEEN) {
            atomic_min(&links[arc].offer, offer);
        }
    }
    return best;
}

// A search stops once it has claimed more than `most_claimed` slots or had about `turns`.
KERNEL void run_searches(TRAVEL_PARAMETERS, SPACE_PARAMETERS, uint most_claimed, uint turns,
                         __global uint* outcome) {
    __local Counts counts;
    __local Link all_links[TEAMS * ARCS];
    __local Link* links = all_links + own_team() * ARCS;
    const Travel travel = TRAVEL;
    const Space space = SPACE_OF(group_index(0));
    const uint me = get_local_id(0);
    SearchState state = *space.state;
    if (me == 0) {
        counts.claimed = state.claimed;
    }
    bool advanced = false;
    for (uint taken = 0; state.waiting != 0 && state.claimed <= most_claimed && taken < turns;) {
        __global const uint* waiting = space.waiting + (ulong)state.side * slots;
        state.side ^= 1;
        __global uint* next = space.waiting + (ulong)state.side * slots;
        if (me == 0) {
            counts.waiting = counts.active = 0;
            counts.least_due = UNSEEN;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        choose_active(space, &counts, waiting, state.waiting, next, state.horizon);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

        // The horizon moves once the corrections are few. Its stride adapts, so that a move lets in
        // two thirds of those who wait.
        const uint active = counts.active;
        const uint held_back = counts.waiting;
        if (advanced) {
            state.stride = active < 2 * held_back
                               ? min(state.stride + state.stride / 2 + 1, NEVER / 2)
                               : state.stride - state.stride / 4;
        }
        advanced = held_back != 0 && active <= held_back + TEAMS / 2;
        if (advanced) {
            state.horizon = counts.least_due + state.stride;
        }
        taken += active + TEAMS;

        for (uint at = own_team(); at - own_team() < active; at += TEAMS) {
            const bool live = at < active && counts.claimed <= most_claimed;
            const uint slot = live ? space.active[at] : 0;
            const uint node = live ? space.keys[slot] : 0;
            for (uint number = own_member(); live && number < ARCS; number += TEAM) {
                const Arc arc = arc_of(travel, node, number);
                const Link link = {slot_of(space, arc.head), arc.outward, arc.inward, UNSEEN};
                links[number] = link;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            const Times best = live ? best_times(space, slot, links) : (Times)0;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            if (live) {
                *own_times(space, slot) = best;
            }
            for (uint number = own_member(); live && number < ARCS; number += TEAM) {
                const Link link = links[number];
                if (link.offer != UNSEEN) {
                    wake(space, &counts, next,
                         link.slot != slots
                             ? link.slot
                             : claim_slot(space, &counts, arc_of(travel, node, number).head),
                         link.offer);
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
        state.waiting = counts.waiting;
        state.claimed = counts.claimed;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (me == 0) {
        *space.state = state;
        if (state.claimed > most_claimed || state.waiting != 0) {
            atomic_or(outcome, state.claimed > most_claimed ? OVERFLOWED : UNFINISHED);
        }
    }
}
