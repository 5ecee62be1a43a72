// Lists to masks for rows without gaps. A team of GROUP_X work-items reads one list in aligned
// quads of entries and gathers its mask in local memory. Each has LOADS quads under way at once.

#define WIDTH 4
#define MASK_SPACE __local
#define SET_BITS(word, bits) atomic_or(word, bits)
#include "isochrone/list_entry.cl"

INLINE ENTRY entry_at(__global const ENTRY* list, int column, uint width) {
    return (uint)column < width ? list[column] : PADDING;
}

INLINE Entries quad_at(__global const ENTRY* list, int column, uint width) {
    if (column >= 0 && column + 4 <= (int)width) {
        return LOAD_ALIGNED(Entries, list + column);
    }
    if (column >= (int)width) {
        return (Entries)PADDING;
    }
    return (Entries)(entry_at(list, column, width), entry_at(list, column + 1, width),
                     entry_at(list, column + 2, width), entry_at(list, column + 3, width));
}

INLINE Dropped enter_list(IdIndex index, __global const ENTRY* list, uint width, Window window,
                          __local uint* mask) {
    const int lead = MISALIGNMENT(list, sizeof(Entries)) / sizeof(ENTRY);
    Dropped dropped = {0, 0};
    for (int column = 4 * (int)get_local_id(0) - lead; column < (int)width;
         column += 4 * GROUP_X * LOADS) {
        Entries quads[LOADS];
#pragma unroll
        for (int load = 0; load < LOADS; ++load) {
            quads[load] = quad_at(list, column + 4 * GROUP_X * load, width);
        }
#pragma unroll
        for (int load = 0; load < LOADS; ++load) {
            if (!all_padding(quads[load])) {
                enter_each(index, places_of(index, quads[load]), window, mask, &dropped);
            }
        }
    }
    return dropped;
}

// `shared` has room for a mask and a tally for each team.
KERNEL void masks_from_lists(LIST_PARAMETERS, __local uint* shared) {
    const IdIndex index = {places, zones, first_id, slots, column_bits, width};
    const uint number = group_index(0) * GROUP_Y + get_local_id(1);
    const uint2 owner = owners[first_owner + min(number, owner_count - 1)];
    const int y = row_of(index, owner.y);
    const int x = column_of(index, owner.y);
    const bool wanted = number < owner_count && y - first_row < rows;

    const uint words = size * words_in_row(size);
    __local uint* mask = shared + (uint)get_local_id(1) * (words + TALLY_WORDS);
    __local uint* tally = mask + words;
#pragma unroll 1
    for (uint word = get_local_id(0); word < words + TALLY_WORDS; word += GROUP_X) {
        mask[word] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (wanted && owner.x != NO_PIVOT) {
        __global const ENTRY* list = lists + lists_offset + (owner.x - first_pivot) * row_stride;
        const Dropped dropped =
            enter_list(index, list, list_width, window_around(y, x, size), mask);
        if (counting && dropped.reach != 0) {
            ADD_TO_TALLY(tally, dropped);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (wanted) {
        __global uint* out = masks + masks_offset + (ulong)((y - first_row) * width + x) * words;
#pragma unroll 1
        for (uint word = get_local_id(0); word < words; word += GROUP_X) {
            out[word] = adding ? out[word] | mask[word] : mask[word];
        }
        if (get_local_id(0) == 0) {
            const Dropped dropped = {upsample(tally[1], tally[0]), tally[2]};
            report_dropped(tallies, counting, dropped);
        }
    }
}
