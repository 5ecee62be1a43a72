// The window around a cell, and the count of what falls outside it.

#include "common/launch.cl"

typedef struct {
    int top;
    int left;
    uint size;
} Window;

INLINE Window window_around(int y, int x, uint size) {
    const Window window = {y - (int)(size / 2), x - (int)(size / 2), size};
    return window;
}

INLINE uint words_in_row(uint size) {
    return (size + 31) / 32;
}

// The bits from `first` up, for any `first`.
INLINE uint bits_from(int first) {
    return first > 31 ? 0 : 0xffffffffu << (first < 0 ? 0 : first);
}

INLINE uint bits_between(int first, int end) {
    return bits_from(first) & ~bits_from(end);
}

INLINE int lowest_bit(uint bits) {
    return 31 - (int)clz(bits & -bits);
}

typedef struct {
    ulong cells;
    // The farthest that one of them lies from its window's centre, in rows or columns.
    uint reach;
} Dropped;

INLINE void widen_reach(Dropped* dropped, Window window, int y, int x) {
    const int radius = window.size / 2;
    const uint reach = max(abs(y - window.top - radius), abs(x - window.left - radius));
    dropped->reach = max(dropped->reach, reach);
}

// A tally is the low and the high word of a count, then a reach, in local or global memory.
#define TALLY_WORDS 3
#define ADD_TO_TALLY(tally, dropped)                                                               \
    do {                                                                                           \
        const uint low = (uint)(dropped).cells;                                                    \
        const uint high = (uint)((dropped).cells >> 32) + (atomic_add(tally, low) > ~low);         \
        if (high != 0) {                                                                           \
            atomic_add((tally) + 1, high);                                                         \
        }                                                                                          \
        atomic_max((tally) + 2, (dropped).reach);                                                  \
    } while (0)

// Groups take turns among TALLIES tallies, TALLY_PITCH words apart, so that few wait on each.
INLINE void report_dropped(__global uint* tallies, uint counting, Dropped dropped) {
    if (counting && dropped.reach != 0) {
        ADD_TO_TALLY(tallies + group_index(0) % TALLIES * TALLY_PITCH, dropped);
    }
}
