// Lists to masks with one work-item for each list, at any strides.

#define MASK_SPACE __global
#define SET_BITS(word, bits) (*(word) |= (bits))
#include "isochrone/list_entry.cl"

KERNEL void masks_from_lists(LIST_PARAMETERS, long column_stride) {
    if (get_global_id(0) >= owner_count) {
        return;
    }
    const IdIndex index = {places, keys, zones, first_id, slots, column_bits};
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
    const Window window = window_around(y, x, size);
    Dropped dropped = {0, 0};
    for (uint column = 0; column < list_width; ++column) {
        enter_place(index, place_of(index, list[column * column_stride]), window, mask, &dropped);
    }
    report_dropped(tallies, counting, dropped);
}
