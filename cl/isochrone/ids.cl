// Checks a raster's bands of ids and indexes them. src/isochrone/id_index.hpp describes the index.

#include "isochrone/id_index.cl"

// How a band stores its ids. Each has its nodata value in the same form, widened to 64 bits.
#define STORED_I32 0
#define STORED_I64 1
#define STORED_F32 2
#define STORED_F64 3

// A floating value from its fields, or NO_ID with `bad` set unless it is whole and at most
// 2^`fraction_bits + 1`, up to where its type tells all whole numbers apart.
INLINE long whole_number(ulong bits, uint fraction_bits, uint exponent_bits, bool* bad) {
    const uint sign_bit = fraction_bits + exponent_bits;
    const ulong magnitude = bits & ((1ul << sign_bit) - 1);
    const ulong infinity = ((1ul << exponent_bits) - 1) << fraction_bits;
    if (magnitude == 0 || magnitude > infinity) {
        return magnitude == 0 ? 0 : NO_ID;
    }
    const uint exponent = (uint)(magnitude >> fraction_bits) - ((1u << (exponent_bits - 1)) - 1);
    const ulong digits = bits << (63 - fraction_bits) | 1ul << 63;
    const ulong value = digits >> (63 - exponent);
    if (exponent > 62 || digits << (exponent + 1) != 0 || value > 2ul << fraction_bits) {
        *bad = true;
        return NO_ID;
    }
    return (bits >> sign_bit & 1) != 0 ? -(long)value : (long)value;
}

INLINE long id_at(__global const uint* band, ulong at, uint stored, long nodata, bool* bad) {
    const bool wide = stored == STORED_I64 || stored == STORED_F64;
    const long entry = wide ? ((__global const long*)band)[at] : (long)(int)band[at];
    if (entry == nodata) {
        return NO_ID;
    }
    if (stored == STORED_I32 || stored == STORED_I64) {
        return entry;
    }
    const long id = wide ? whole_number(entry, 52, 11, bad) : whole_number(entry, 23, 8, bad);
    return id == 0 && nodata == 0 ? NO_ID : id;
}

// As in src/isochrone/id_index.cpp.
typedef struct {
    long least;
    long most;
    uint count;
    uint first_bad_cell;
    // Cells whose neighbour to the right or below has nearly the same id.
    uint followed;
    uint unused;
} Survey;

INLINE Survey joined(Survey a, Survey b) {
    const Survey both = {min(a.least, b.least),   max(a.most, b.most),
                         a.count + b.count,       min(a.first_bad_cell, b.first_bad_cell),
                         a.followed + b.followed, 0};
    return both;
}

// Turns the band into `ids`. Each group takes `share` cells and leaves one survey of them.
KERNEL void survey_ids(__global const uint* band, ulong band_offset, uint stored, long nodata,
                       uint cells, uint width, uint share, __global long* ids,
                       __global Survey* surveys) {
    __local Survey shared[GROUP_X];
    const uint me = get_local_id(0);
    const uint first = group_index(0) * share;
    Survey survey = {LONG_MAX, LONG_MIN, 0, NO_PLACE, 0, 0};
    for (uint cell = first + me; cell < min(first + share, cells); cell += GROUP_X) {
        bool bad = false;
        const long id = id_at(band, band_offset + cell, stored, nodata, &bad);
        ids[cell] = id;
        survey.first_bad_cell = min(survey.first_bad_cell, bad ? cell : NO_PLACE);
        if (id != NO_ID) {
            const long right =
                id_at(band, band_offset + min(cell + 1, cells - 1), stored, nodata, &bad);
            const long below = cell + width < cells
                                   ? id_at(band, band_offset + cell + width, stored, nodata, &bad)
                                   : right;
            const Survey own = {
                id, id, 1, NO_PLACE, min(abs_diff(id, right), abs_diff(id, below)) <= 16, 0};
            survey = joined(survey, own);
        }
    }
    shared[me] = survey;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        for (uint other = 1; other < GROUP_X; ++other) {
            survey = joined(survey, shared[other]);
        }
        surveys[group_index(0)] = survey;
    }
}

INLINE uint place_of_cell(uint cell, uint width, uint column_bits) {
    return cell / width << column_bits | cell % width;
}

// Enters the cell under its id, unless another is there. Gives the word that holds the first one.
INLINE __global uint* claim_entry(IdIndex index, __global uint* places, __global const long* ids,
                                  long id, uint place, uint hashed, uint* first) {
    uint slot = hashed ? home_slot(index, id) : (uint)((ulong)id - (ulong)index.first_id);
    for (;; slot = (slot + 1) & (index.slots - 1)) {
        __global uint* entry = hashed ? places + 4ul * slot + 2 : places + slot;
        const uint held = atomic_cmpxchg(entry, NO_PLACE, place);
        *first = held == NO_PLACE ? place : held & ~ZONE_FLAG;
        if (hashed && held == NO_PLACE) {
            entry[-2] = (uint)id;
            entry[-1] = (uint)((ulong)id >> 32);
        }
        if (!hashed || ids[cell_of(index, *first)] == id) {
            return entry;
        }
    }
}

// Sets `repeated` if an id covers several cells. It is then run again, `gathering` those into
// `zones`, which start as zeros.
KERNEL void index_cell_ids(__global const long* ids, uint cells, uint width, uint column_bits,
                           long first_id, uint slots, uint hashed, __global uint* places,
                           __global uint* zones, uint gathering, __global uint* repeated) {
    const uint cell = get_global_id(0);
    if (cell >= cells || ids[cell] == NO_ID) {
        return;
    }
    const IdIndex index = {places, zones, first_id, slots, column_bits, width};
    const uint place = place_of_cell(cell, width, column_bits);
    uint first;
    __global uint* entry = claim_entry(index, places, ids, ids[cell], place, hashed, &first);
    if (first != place) {
        atomic_or(entry, ZONE_FLAG);
        atomic_or(repeated, 1);
    }
    if (gathering) {
        __global uint* zone = zones + (ulong)cell_of(index, first) * ZONE_WORDS;
        __global uint* own = zones + (ulong)cell * ZONE_WORDS;
        atomic_inc(zone + ZONE_COUNT);
        atomic_max(zone + ZONE_TOP, ~(uint)row_of(index, place));
        atomic_max(zone + ZONE_LEFT, ~(uint)column_of(index, place));
        atomic_max(zone + ZONE_BOTTOM, row_of(index, place));
        atomic_max(zone + ZONE_RIGHT, column_of(index, place));
        own[ZONE_NEXT] = atomic_xchg(zone + ZONE_HEAD, place + 1);
        own[ZONE_OWNER] = first + 1;
    }
}

// Pairs pivots with their places, by cell and, unless `rows` is 0, by pivot: that table starts as
// all ones. Sets `repeated` if it finds a pivot twice.
KERNEL void index_pivots(__global const long* ids, uint cells, uint width, uint column_bits,
                         __global uint2* by_cell, uint first_pivot, uint rows,
                         __global uint* by_pivot, __global uint* repeated) {
    const uint cell = get_global_id(0);
    if (cell >= cells) {
        return;
    }
    const uint pivot = ids[cell] == NO_ID ? NO_PIVOT : (uint)ids[cell];
    const uint place = place_of_cell(cell, width, column_bits);
    by_cell[cell] = (uint2)(pivot, place);
    if (pivot != NO_PIVOT && rows != 0) {
        __global uint* row = by_pivot + 2ul * (pivot - first_pivot);
        if (atomic_xchg(row, pivot) == NO_PIVOT) {
            row[1] = place;
        } else {
            atomic_or(repeated, 1);
        }
    }
}
