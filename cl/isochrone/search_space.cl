// What one search keeps in global memory. A search serves LANES origins that lie close together:
// each node that it reaches has a time for each, and they share the walk through the graph.
//   TEAM    work-items that share a node
//   VECTOR  times that each of them holds: 2, 4, 8 or 16

#include "isochrone/travel.cl"

#define LANES (TEAM * VECTOR)
#define TEAMS (GROUP_X / TEAM)

#define WIDE(name) CAT(name, VECTOR)
typedef WIDE(uint) Times;
typedef union {
    Times all;
    uint lane[VECTOR];
} TimeLanes;

INLINE uint least_of_2(uint2 times) {
    return min(times.x, times.y);
}

INLINE uint least_of_4(uint4 times) {
    return least_of_2(min(times.lo, times.hi));
}

INLINE uint least_of_8(uint8 times) {
    return least_of_4(min(times.lo, times.hi));
}

INLINE uint least_of_16(uint16 times) {
    return least_of_8(min(times.lo, times.hi));
}

#define LEAST WIDE(least_of_)

// Nothing but its own group touches a search, so a group of one needs no atomics, which take a CPU
// twenty cycles each. These give the old value.
#if GROUP_X == 1
#define SHARED_UPDATE(name, type, atomic, updated)                                                 \
    INLINE uint name(type uint* address, uint value) {                                             \
        const uint old = *address;                                                                 \
        *address = updated;                                                                        \
        return old;                                                                                \
    }
#else
#define SHARED_UPDATE(name, type, atomic, updated)                                                 \
    INLINE uint name(type uint* address, uint value) {                                             \
        return atomic;                                                                             \
    }
#endif

SHARED_UPDATE(local_add, __local, atomic_add(address, value), old + value)
SHARED_UPDATE(local_min, __local, atomic_min(address, value), min(old, value))
SHARED_UPDATE(global_min, __global, atomic_min(address, value), min(old, value))
SHARED_UPDATE(global_or, __global, atomic_or(address, value), old | value)
SHARED_UPDATE(claim_if_free, __global, atomic_cmpxchg(address, NO_NODE, value),
              old == NO_NODE ? value : old)

// What lasts from one launch to the next.
typedef struct {
    uint claimed;
    uint waiting;
    uint side;
    uint horizon;
    uint stride;
} SearchState;

// Nodes get slots in a hash table with linear probing; where it has room for all, a node's slot is
// its number. Between searches, `keys` and `due` are all ones and `times` are past the limit, as
// those of one extra slot always are, which stands for every node without one.
typedef struct {
    __global Times* times;
    __global uint* keys;
    // By slot: UNSEEN, IDLE, or if it is waiting, the least time that a neighbour offers it.
    __global uint* due;
    // Lists of slots. There are two of those waiting: this round's and the next one's.
    __global uint* claimed;
    __global uint* active;
    __global uint* waiting;
    __global SearchState* state;
    uint slots;
    uint multiplier;
    uint shift;
} Space;

#define UNSEEN 0xffffffffu
#define IDLE 0xfffffffeu

#define SPACE_PARAMETERS                                                                           \
    __global Times *times, __global uint *books, __global SearchState *states, uint slots,         \
        uint multiplier, uint shift, uint limit
#define SPACE_OF(search) space_of(search, times, books, states, slots, multiplier, shift)

INLINE Space space_of(uint search, __global Times* times, __global uint* books,
                      __global SearchState* states, uint slots, uint multiplier, uint shift) {
    __global uint* book = books + 6ul * search * slots;
    const Space space = {times + (ulong)search * (slots + 1) * TEAM,
                         book,
                         book + slots,
                         book + 2ul * slots,
                         book + 3ul * slots,
                         book + 4ul * slots,
                         states + search,
                         slots,
                         multiplier,
                         shift};
    return space;
}

INLINE uint own_team(void) {
    return (uint)get_local_id(0) / TEAM;
}

INLINE uint own_member(void) {
    return (uint)get_local_id(0) % TEAM;
}

INLINE __global Times* own_times(Space space, uint slot) {
    return space.times + ((ulong)slot * TEAM + own_member());
}

INLINE uint slot_of(Space space, uint node) {
    if (node == NO_NODE) {
        return space.slots;
    }
    for (uint slot = node * space.multiplier >> space.shift;;
         slot = (slot + 1) & (space.slots - 1)) {
        const uint held = space.keys[slot];
        if (held == node || held == NO_NODE) {
            return held == node ? slot : space.slots;
        }
    }
}

// The origins of a launch are from `order[first]` to before `order[end]`.
#define ORIGIN_PARAMETERS                                                                          \
    __global const Anchor *origins, __global const uint *order, uint first, uint end
