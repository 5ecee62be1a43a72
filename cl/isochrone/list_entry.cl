// Enters a list's entries into a mask, WIDTH (4 or 8) at a time. The including file defines that,
// MASK_SPACE and SET_BITS.
// The host defines:
//   ENTRY       the lists' element type, with ulong standing for the bits of a double
//   ENTRY_KIND  INTEGER, FLOAT or DOUBLE
//   HASHED      whether the index is a hash table, not a plain one
//   ZONES       whether some id covers several cells

#include "common/memory.cl"
#include "isochrone/id_index.cl"
#include "isochrone/window.cl"

#define INTEGER 0
#define FLOAT 1
#define DOUBLE 2

#define WIDE(name) CAT(name, WIDTH)
typedef WIDE(ENTRY) Entries;
typedef WIDE(long) Ids;
typedef WIDE(uint) Places;

#if ENTRY_KIND == DOUBLE
#define PADDING 0xc0c3878000000000ul // The bits of -9999.
#else
#define PADDING ((ENTRY)NO_ID)
#endif

// Reducing by halves compiles to far less than all() does on a CPU.
#define BOTH_HALVES(v) ((v).lo & (v).hi)
#define EACH_OF_4(function, v)                                                                     \
    function((v).s0), function((v).s1), function((v).s2), function((v).s3)
#if WIDTH == 4
#define ALL_BITS(v) BOTH_HALVES(BOTH_HALVES(v))
#define EACH(function, v) EACH_OF_4(function, v)
#define ROTATE(v) (v).s1230
#else
#define ALL_BITS(v) BOTH_HALVES(BOTH_HALVES(BOTH_HALVES(v)))
#define EACH(function, v) EACH_OF_4(function, (v).lo), EACH_OF_4(function, (v).hi)
#define ROTATE(v) (v).s12345670
#endif

// Over half of a typical list is NaN or -9999, which this finds before any decoding.
INLINE bool all_padding(Entries entries) {
#if ENTRY_KIND == INTEGER
    return ALL_BITS(~(entries ^ PADDING)) == -1;
#elif ENTRY_KIND == FLOAT
    const WIDE(int) bits = WIDE(as_int)(entries);
    return (~ALL_BITS(bits) & 0x7f800000) == 0 || ALL_BITS(~(bits ^ as_int(PADDING))) == -1;
#else
    return (~ALL_BITS(entries) & 0x7ff0000000000000ul) == 0 ||
           ALL_BITS(~(entries ^ PADDING)) == ~0ul;
#endif
}

// NO_ID stands for each entry that is not a whole number.
INLINE Ids read_ids(Entries entries) {
#if ENTRY_KIND == INTEGER
    return WIDE(convert_long)(entries);
#elif ENTRY_KIND == FLOAT
    const WIDE(int) whole = WIDE(convert_int)(fabs(entries) <= 0x1p24f ? entries : 0.0f);
    return WIDE(convert_long)(WIDE(convert_float)(whole) == entries ? whole : NO_ID);
#else
    const Entries exponent = (entries >> 52 & 0x7ff) - 1023;
    const Entries digits = entries << 11 | 1ul << 63;
    const Ids magnitude = WIDE(as_long)(digits >> (63 - exponent));
    const Ids whole = (exponent < 63) & (digits << (exponent + 1) == 0);
    const Ids otherwise = entries << 1 == 0 ? (Ids)0 : (Ids)NO_ID;
    return whole ? (WIDE(as_long)(entries) < 0 ? -magnitude : magnitude) : otherwise;
#endif
}

INLINE uint probe(IdIndex index, long id) {
    for (uint slot = home_slot(index, id);; slot = (slot + 1) & (index.slots - 1)) {
        const ulong2 held = LOAD_ALIGNED(ulong2, index.places + 4ul * slot);
        if (held.x == (ulong)id || (uint)held.y == NO_PLACE) {
            return (uint)held.y;
        }
    }
}

INLINE Places places_of(IdIndex index, Entries entries) {
    const Ids ids = read_ids(entries);
#if HASHED
#define PLACE_OF(id) probe(index, id)
    return (Places)(EACH(PLACE_OF, ids));
#else
    // The last slot is empty.
    const WIDE(ulong) distances = WIDE(as_ulong)(ids) - (ulong)index.first_id;
    const Places slots = WIDE(convert_uint)(min(distances, (WIDE(ulong))(index.slots - 1)));
#define PLACE_OF(slot) LOAD_LANE(uint, index.places + slot)
    return (Places)(EACH(PLACE_OF, slots));
#endif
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

INLINE __global const uint* zone_words(IdIndex index, uint place) {
    return index.zones + (ulong)cell_of(index, place) * ZONE_WORDS;
}

// A zone may be far larger than the window: this walks the zone or their overlap, if that is less.
INLINE void enter_zone(IdIndex index, uint owner, Window window, MASK_SPACE uint* mask,
                       Dropped* dropped) {
    __global const uint* zone = zone_words(index, owner);
    const int top = max(window.top, (int)~zone[ZONE_TOP]);
    const int left = max(window.left, (int)~zone[ZONE_LEFT]);
    const int columns =
        max(min(window.left + (int)window.size, (int)zone[ZONE_RIGHT] + 1) - left, 0);
    const int rows = max(min(window.top + (int)window.size, (int)zone[ZONE_BOTTOM] + 1) - top, 0);
    uint marked = 0;
    if ((int)zone[ZONE_COUNT] <= rows * columns) {
        for (uint link = zone[ZONE_HEAD]; link != 0;
             link = zone_words(index, link - 1)[ZONE_NEXT]) {
            marked += mark(index, link - 1, window, mask);
        }
    } else {
        for (int at = 0; at < rows * columns; ++at) {
            const uint place =
                (uint)(top + at / columns) << index.column_bits | (left + at % columns);
            if (zone_words(index, place)[ZONE_OWNER] == owner + 1) {
                marked += mark(index, place, window, mask);
            }
        }
    }
    if (marked < zone[ZONE_COUNT]) {
        dropped->cells += zone[ZONE_COUNT] - marked;
        widen_reach(dropped, window, ~zone[ZONE_TOP], ~zone[ZONE_LEFT]);
        widen_reach(dropped, window, zone[ZONE_BOTTOM], zone[ZONE_RIGHT]);
    }
}

INLINE void enter_place(IdIndex index, uint place, Window window, MASK_SPACE uint* mask,
                        Dropped* dropped) {
    if (place == NO_PLACE) {
        return;
    }
    if (ZONES && place >= ZONE_FLAG) {
        enter_zone(index, place - ZONE_FLAG, window, mask, dropped);
    } else if (!mark(index, place, window, mask)) {
        dropped->cells += 1;
        widen_reach(dropped, window, row_of(index, place), column_of(index, place));
    }
}

INLINE void enter_each(IdIndex index, Places places, Window window, MASK_SPACE uint* mask,
                       Dropped* dropped) {
#if ZONES // Copies of enter_zone would take seconds to build.
#pragma unroll 1
#else
#pragma unroll
#endif
    for (int i = 0; i < WIDTH; ++i) {
        enter_place(index, places.s0, window, mask, dropped);
        places = ROTATE(places);
    }
}

// Both list kernels take these. `owners` pairs a pivot with its place, or is all ones, and a launch
// handles `owner_count` of them. Unless it is `adding`, it overwrites their masks.
#define LIST_PARAMETERS                                                                            \
    __global const ENTRY *lists, ulong lists_offset, long row_stride, uint list_width,             \
        uint first_pivot, __global const uint2 *owners, uint first_owner, uint owner_count,        \
        __global const uint *places, __global const uint *zones, long first_id, uint slots,        \
        uint column_bits, __global uint *masks, ulong masks_offset, uint first_row, uint rows,     \
        uint width, uint size, uint adding, __global uint *tallies, uint counting
