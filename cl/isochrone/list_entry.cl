// Enters one entry of a list into a mask. The including file defines MASK_SPACE and SET_BITS.
// The host defines:
//   ENTRY       the lists' element type, with ulong standing for the bits of a double
//   ENTRY_KIND  INTEGER, FLOAT or DOUBLE
//   HASHED      whether the index is a hash table, not a plain one
//   ZONES       whether some id covers several cells
// src/isochrone/id_index.hpp describes the index.

#include "isochrone/window.cl"

#define INTEGER 0
#define FLOAT 1
#define DOUBLE 2

#define NO_ID (-9999)
#define NO_PIVOT 0xffffffffu
#define NO_PLACE 0xffffffffu
#define ZONE_FLAG 0x80000000u
#define ZONE_HEADER 5

typedef struct {
    __global const uint* places;
    __global const long* keys;
    __global const uint* zones;
    long first_id;
    uint slots;
    uint column_bits;
} IdIndex;

// Whether the entry is a whole number, which then is `id`.
INLINE bool read_id(ENTRY entry, long* id) {
#if ENTRY_KIND == INTEGER
    *id = entry;
    return true;
#elif ENTRY_KIND == FLOAT
    if (!(fabs(entry) <= 0x1p24f)) {
        return false;
    }
    *id = (int)entry;
    return (float)(int)entry == entry;
#else
    const uint exponent = ((uint)(entry >> 52) & 0x7ff) - 1023;
    if (exponent > 62) {
        *id = 0;
        return entry << 1 == 0;
    }
    const ulong digits = entry << 11 | 1ul << 63;
    const long magnitude = digits >> (63 - exponent);
    *id = (long)entry < 0 ? -magnitude : magnitude;
    return digits << (exponent + 1) == 0;
#endif
}

INLINE uint place_of(IdIndex index, ENTRY entry) {
    long id;
    if (!read_id(entry, &id)) {
        return NO_PLACE;
    }
#if HASHED
    if (id == NO_ID) {
        return NO_PLACE;
    }
    uint slot = (uint)((ulong)id * 0x9e3779b97f4a7c15ul >> 32) >> clz(index.slots - 1);
    while (index.keys[slot] != id && index.keys[slot] != NO_ID) {
        slot = (slot + 1) & (index.slots - 1);
    }
    return index.places[slot];
#else
    const ulong slot = (ulong)id - (ulong)index.first_id;
    return slot < index.slots ? index.places[slot] : NO_PLACE;
#endif
}

INLINE int row_of(IdIndex index, uint place) {
    return place >> index.column_bits;
}

INLINE int column_of(IdIndex index, uint place) {
    return place & ((1u << index.column_bits) - 1);
}

// Whether the place lies in the window, in which case its bit is now set.
INLINE bool mark(IdIndex index, uint place, Window window, MASK_SPACE uint* mask) {
    const uint row = row_of(index, place) - window.top;
    const uint column = column_of(index, place) - window.left;
    if (row >= window.size || column >= window.size) {
        return false;
    }
    SET_BITS(mask + (row * words_in_row(window.size) + column / 32), 1u << column % 32);
    return true;
}

// The first of the rising places from `begin` on that is at least `wanted`.
INLINE uint seek_place(__global const uint* places, uint begin, uint end, uint wanted) {
    while (begin < end) {
        const uint middle = (begin + end) / 2;
        if (places[middle] < wanted) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}

// A zone may be far larger than the window, so this skips from one row of the window to the next.
INLINE void enter_zone(IdIndex index, __global const uint* zone, Window window,
                       MASK_SPACE uint* mask, Dropped* dropped) {
    __global const uint* places = zone + ZONE_HEADER;
    const uint count = zone[0];
    const int bottom = min(window.top + (int)window.size - 1, (int)zone[3]);
    uint at = 0;
    uint marked = 0;
    for (int y = max(window.top, (int)zone[1]); y <= bottom; ++y) {
        at = seek_place(places, at, count, (uint)y << index.column_bits | max(window.left, 0));
        while (at < count && row_of(index, places[at]) == y &&
               mark(index, places[at], window, mask)) {
            ++at;
            ++marked;
        }
    }
    if (marked < count) {
        dropped->cells += count - marked;
        widen_reach(dropped, window, zone[1], zone[2]);
        widen_reach(dropped, window, zone[3], zone[4]);
    }
}

INLINE void enter_place(IdIndex index, uint place, Window window, MASK_SPACE uint* mask,
                        Dropped* dropped) {
    if (place == NO_PLACE) {
        return;
    }
    if (ZONES && place >= ZONE_FLAG) {
        enter_zone(index, index.zones + (place - ZONE_FLAG), window, mask, dropped);
    } else if (!mark(index, place, window, mask)) {
        dropped->cells += 1;
        widen_reach(dropped, window, row_of(index, place), column_of(index, place));
    }
}

// Both list kernels take these. `owners` pairs a pivot with its place, and a launch handles
// `owner_count` of them. Unless it is `adding`, it overwrites their masks.
#define LIST_PARAMETERS                                                                            \
    __global const ENTRY *lists, ulong lists_offset, long row_stride, uint list_width,             \
        uint first_pivot, __global const uint2 *owners, uint first_owner, uint owner_count,        \
        __global const uint *places, __global const long *keys, __global const uint *zones,        \
        long first_id, uint slots, uint column_bits, __global uint *masks, ulong masks_offset,     \
        uint first_row, uint rows, uint width, uint size, uint adding, __global uint *tallies,     \
        uint counting
