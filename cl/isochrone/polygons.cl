// Polygons to masks. A cell is touched if an edge passes through its inside, or else if its
// centre lies in the polygon. GROUP_X work-items share the rows of one catchment.
//
// Points are (x, y) from the top left corner of the catchment's own cell, where floats are finest.
// A ring repeats its first point and is followed by a marker: an x of RING_END, with a y of 1 if
// its polygon ends there too.

#pragma OPENCL FP_CONTRACT OFF

#include "isochrone/window.cl"

#define RING_END INFINITY

// As in src/isochrone/polygons.cpp. The box, in cells from the catchment's own, is on the raster.
typedef struct {
    uint first_point;
    uint end_point;
    uint cell;
    int top;
    int bottom;
    int left;
    int right;
    // How far the box reached before it was cut to the largest window.
    uint reach;
} Outline;

// Where the edge crosses the height y, as finely as floor and ceil can tell: the nearest whole
// number, or a quarter to its side. That side is found without dividing, which devices round
// differently.
INLINE float x_at(float2 upper, float2 lower, float y) {
    const float run = (lower.x - upper.x) * (y - upper.y);
    const float nearest = rint(upper.x + run / (lower.y - upper.y));
    return nearest + 0.25f * sign(run - (nearest - upper.x) * (lower.y - upper.y));
}

// A bit's number for a whole number of cells, kept within what an int holds.
INLINE int bit_at(float column, int left) {
    return (int)clamp(column, -1024.0f, 1024.0f) - left;
}

// Which of the 32 cells from (row, left) on are touched.
INLINE uint touched_cells(__global const float2* points, Outline outline, int row, int left) {
    const float top = row;
    const float middle = top + 0.5f;
    const float bottom = top + 1.0f;
    uint touched = 0;
    uint inside = 0;
    float2 from = (float2)(RING_END, 0.0f);
    for (uint at = outline.first_point; at < outline.end_point; ++at) {
        const float2 to = points[at];
        if (to.x == RING_END) {
            touched |= to.y != 0.0f ? inside : 0;
            inside = to.y != 0.0f ? 0 : inside;
        } else if ((from.y > top || to.y > top) && (from.y < bottom || to.y < bottom) &&
                   from.x != RING_END) {
            const float2 upper = from.y < to.y ? from : to;
            const float2 lower = from.y < to.y ? to : from;
            const float enter = upper.y < top ? x_at(upper, lower, top) : upper.x;
            const float leave = lower.y > bottom ? x_at(upper, lower, bottom) : lower.x;
            touched |= bits_between(bit_at(floor(min(enter, leave)), left),
                                    bit_at(ceil(max(enter, leave)), left));
            if (upper.y <= middle && middle < lower.y) {
                const float2 half_cell = (float2)(0.5f, 0.0f);
                inside ^= bits_from(
                    bit_at(ceil(x_at(upper - half_cell, lower - half_cell, middle)), left));
            }
        }
        from = to;
    }
    return touched;
}

KERNEL void masks_from_polygons(__global const float2* points, __global const Outline* outlines,
                                uint outline_count, __global uint* masks, ulong masks_offset,
                                uint size, __global uint* tallies, uint counting) {
    const uint number = group_index(0) * GROUP_Y + get_local_id(1);
    if (number >= outline_count) {
        return;
    }
    const Outline outline = outlines[number];
    const Window window = window_around(0, 0, size);
    const uint row_words = words_in_row(size);
    __global uint* mask = masks + masks_offset + (ulong)outline.cell * size * row_words;

    Dropped dropped = {0, outline.reach};
    for (int y = outline.top + (int)get_local_id(0); y <= outline.bottom; y += GROUP_X) {
        // Words line up with the window's, and go on to either side of it.
        for (int word = (outline.left - window.left) >> 5;
             word <= (outline.right - window.left) >> 5; ++word) {
            const int left = window.left + 32 * word;
            const uint touched = touched_cells(points, outline, y, left) &
                                 bits_between(outline.left - left, outline.right + 1 - left);
            const uint row = y - window.top;
            const uint held =
                row < size ? touched & bits_between(-32 * word, (int)size - 32 * word) : 0;
            if (held != 0) {
                atomic_or(mask + (row * row_words + word), held);
            }
            const uint outside = touched & ~held;
            if (outside != 0) {
                dropped.cells += popcount(outside);
                widen_reach(&dropped, window, y, left + lowest_bit(outside));
                widen_reach(&dropped, window, y, left + 31 - (int)clz(outside));
            }
        }
    }
    report_dropped(tallies, counting, dropped);
}
