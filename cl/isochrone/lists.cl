// Lists to masks with one work-item for each list, at any strides.

#define WIDTH 8
#define MASK_SPACE __global
#define SET_BITS(word, bits) (*(word) |= (bits))
#include "common/prefetch.cl"
#include "isochrone/list_entry.cl"

INLINE Entries entries_at(__global const ENTRY* first, long stride, uint count) {
    if (stride == 1 && count >= WIDTH) {
        return vload8(0, first);
    }
#define ENTRY_AT(i) (i < count ? first[i * stride] : PADDING)
    return (Entries)(EACH(ENTRY_AT, (uint8)(0, 1, 2, 3, 4, 5, 6, 7)));
}

// Places inside the window are marked without a branch, which a CPU could not predict.
INLINE void enter_places(IdIndex index, Places places, Window window, __global uint* mask,
                         Dropped* dropped) {
    const uint8 rows = (places >> index.column_bits) - (uint)window.top;
    const uint8 columns = (places & ((1u << index.column_bits) - 1)) - (uint)window.left;
    const uint8 inside = as_uint8(max(rows, columns) < window.size);
    uint words[WIDTH];
    uint bits[WIDTH];
    vstore8((rows * words_in_row(window.size) + columns / 32) & inside, 0, words);
    vstore8((uint8)1 << columns & inside, 0, bits);
#pragma unroll
    for (int i = 0; i < WIDTH; ++i) {
        mask[words[i]] |= bits[i];
    }
    const Places others = places | inside;
    if (ALL_BITS(others) != NO_PLACE) {
        enter_each(index, others, window, mask, dropped);
    }
}

KERNEL void masks_from_lists(LIST_PARAMETERS, long column_stride) {
    if (get_global_id(0) >= owner_count) {
        return;
    }
    const IdIndex index = {places, zones, first_id, slots, column_bits, width};
    const uint2 owner = owners[first_owner + get_global_id(0)];
    const int y = row_of(index, owner.y);
    const int x = column_of(index, owner.y);
    if (y - first_row >= rows) {
        return;
    }
    const uint words = size * words_in_row(size);
    __global uint* mask = masks + masks_offset + (ulong)((y - first_row) * width + x) * words;
    for (uint word = 0; !adding && word < words; ++word) {
        mask[word] = 0;
    }
    if (owner.x == NO_PIVOT) {
        return;
    }

    __global const ENTRY* list = lists + lists_offset + (owner.x - first_pivot) * row_stride;
    // A CPU's core takes that list next.
    const uint next_pivot =
        owners[first_owner + min((uint)get_global_id(0) + 1, owner_count - 1)].x;
    __global const ENTRY* next_list =
        lists + lists_offset +
        ((next_pivot == NO_PIVOT ? owner.x : next_pivot) - first_pivot) * row_stride;
    const Window window = window_around(y, x, size);
    Dropped dropped = {0, 0};
    for (uint column = 0; column < list_width; column += WIDTH) {
        CPU_PREFETCH(next_list + column * column_stride);
        const Entries entries =
            entries_at(list + column * column_stride, column_stride, list_width - column);
        if (!all_padding(entries)) {
            enter_places(index, places_of(index, entries), window, mask, &dropped);
        }
    }
    report_dropped(tallies, counting, dropped);
}
