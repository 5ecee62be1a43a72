// From a finished search's nodes to the places that are reached through them.

#include "isochrone/search_space.cl"

// A place in a node's list. On a raster it is just the place's number. In a network it also has
// the time from this node, and the segment's other node (or NO_NODE) with the time from there.
#if FRICTION
typedef uint Entry;
#define PLACE_OF(entry) (entry)
#else
typedef uint4 Entry;
// On the place's number: the other node lists it too, and goes first.
#define SECOND_ENTRY 0x80000000u
#define PLACE_OF(entry) ((entry).x & ~SECOND_ENTRY)
#endif

// A node's list is from `starts[node]` to before `starts[node + 1]`.
#define PLACE_PARAMETERS                                                                           \
    __global const Anchor *places, __global const uint *starts, __global const Entry *entries

// A work-item's origins. Lanes past the last origin repeat it, but their search reaches nothing.
typedef struct {
    TimeLanes numbers;
    TimeLanes unused;
    TimeLanes ends[ENDS];
} OwnOrigins;

INLINE OwnOrigins own_origins(ORIGIN_PARAMETERS) {
    OwnOrigins own;
    UNROLLED(lane, VECTOR) {
        const uint at = first + group_index(0) * LANES + own_member() * VECTOR + lane;
        own.numbers.lane[lane] = order[min(at, end - 1)];
        own.unused.lane[lane] = at < end ? 0 : NEVER;
        UNROLLED(side, ENDS) {
            own.ends[side].lane[lane] = END_NODE(origins + own.numbers.lane[lane], side);
        }
    }
    return own;
}

// The times to a place in the list of `node`, which has the times `here`. They are NEVER if the
// place is counted in its other node's list.
INLINE Times arrival_times(Space space, uint node, Times here, Entry entry, const OwnOrigins* own,
                           __global const Anchor* origins, __global const Anchor* places,
                           uint backward) {
#if FRICTION
    return here;
#else
    const uint other = slot_of(space, entry.z);
    if (entry.x >= SECOND_ENTRY && other != space.slots) {
        return NEVER;
    }
    TimeLanes times = {min(here + entry.y, *own_times(space, other) + entry.w)};
    if (LEAST(min(own->ends[0].all ^ node, own->ends[1].all ^ node)) == 0) {
        __global const Anchor* place = places + PLACE_OF(entry);
        UNROLLED(lane, VECTOR) {
            __global const Anchor* origin = origins + own->numbers.lane[lane];
            if (origin->segment == place->segment) {
                const uint direct =
                    direct_time(backward ? place : origin, backward ? origin : place);
                times.lane[lane] = min(times.lane[lane], direct | own->unused.lane[lane]);
            }
        }
    }
    return times.all;
#endif
}

// Runs the statement after it for the team's share of the places near the search, each as `place`.
// The kernel has SPACE_, ORIGIN_ and PLACE_PARAMETERS, and then ARRIVAL gives the times to it.
#define FOR_EACH_PLACE(space)                                                                      \
    for (uint at = own_team(), count = (space).state->claimed; at < count; at += TEAMS)            \
        for (uint slot = (space).claimed[at], node = (space).keys[slot], entry = starts[node],     \
                  last = starts[node + 1], place = 0;                                              \
             entry < last && (place = PLACE_OF(entries[entry]), true); ++entry)
#define ARRIVAL(space, own)                                                                        \
    arrival_times(space, node, *own_times(space, slot), entries[entry], &(own), origins, places,   \
                  backward)
