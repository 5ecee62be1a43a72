// The places that each origin reaches, as a list or as masks.

#include "isochrone/arrivals.cl"
#include "isochrone/window.cl"

// Appends (origin, place, time) to `trips` in any order. `trip_count` goes on past `room`.
KERNEL void list_trips(uint backward, SPACE_PARAMETERS, ORIGIN_PARAMETERS, PLACE_PARAMETERS,
                       __global uint* trips, uint room, __global uint* trip_count) {
    const Space space = SPACE_OF(group_index(0));
    const OwnOrigins own = own_origins(origins, order, first, end);
    FOR_EACH_PLACE(space) {
        const TimeLanes arrival = {ARRIVAL(space, own)};
        uint reached = 0;
        UNROLLED(lane, VECTOR) {
            reached += arrival.lane[lane] <= limit;
        }
        if (reached != 0) {
            uint trip = atomic_add(trip_count, reached);
            UNROLLED(lane, VECTOR) {
                if (arrival.lane[lane] <= limit && trip < room) {
                    vstore3((uint3)(own.numbers.lane[lane], place, arrival.lane[lane]), trip++,
                            trips);
                }
            }
        }
    }
}

// Origins and places are both the cells of a raster `width` wide. The masks begin at `first_cell`.
KERNEL void mark_reached(uint backward, SPACE_PARAMETERS, ORIGIN_PARAMETERS, PLACE_PARAMETERS,
                         uint width, __global uint* masks, ulong masks_offset, uint first_cell,
                         uint size, __global uint* tallies, uint counting) {
    const Space space = SPACE_OF(group_index(0));
    const OwnOrigins own = own_origins(origins, order, first, end);
    const TimeLanes rows = {own.numbers.all / width};
    const TimeLanes columns = {own.numbers.all % width};
    const uint row_words = words_in_row(size);
    Dropped dropped = {0, 0};
    FOR_EACH_PLACE(space) {
        const TimeLanes arrival = {ARRIVAL(space, own)};
        const int y = place / width;
        const int x = place % width;
        UNROLLED(lane, VECTOR) {
            const Window window = window_around(rows.lane[lane], columns.lane[lane], size);
            const uint row = y - window.top;
            const uint column = x - window.left;
            if (arrival.lane[lane] <= limit && max(row, column) < size) {
                const ulong mask =
                    masks_offset + (ulong)(own.numbers.lane[lane] - first_cell) * size * row_words;
                global_or(masks + mask + (row * row_words + column / 32), 1u << column % 32);
            } else if (arrival.lane[lane] <= limit) {
                dropped.cells += 1;
                widen_reach(&dropped, window, y, x);
            }
        }
    }
    report_dropped(tallies, counting, dropped);
}
