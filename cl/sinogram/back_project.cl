// Back-projection. Where a pixel falls on the detector is the same in every slice, so a work-item
// works it out once for PLANES x LANES slices. A plane holds LANES slices side by side in each
// column, which makes one load serve them all. Neighbouring pixels read the same few columns, so
// the cache does what a tile in local memory would, without barriers.

#include "common/memory.cl"
#include "sinogram/lanes.cl"

#define ACROSS(name) CAT(name, PIXELS_X)

// A small tile stays in registers.
#if PIXELS_Y <= 4
#define FOR_TILE_ROWS(j) UNROLLED(j, PIXELS_Y)
#else
#define FOR_TILE_ROWS(j) _Pragma("nounroll") for (int j = 0; j < PIXELS_Y; ++j)
#endif

// For each pixel of a tile's row: the lower of its two columns, and the weights of both.
typedef struct {
    uint column[PIXELS_X];
    float lower[PIXELS_X];
    float upper[PIXELS_X];
} Taps;

INLINE Taps taps_at(ACROSS(float) position, float weight, float last) {
    const ACROSS(int) inside = (position >= 0.0f) & (position <= last);
    const ACROSS(float) within = inside ? position : (ACROSS(float))0.0f;
    const ACROSS(float) whole = inside ? (ACROSS(float))weight : (ACROSS(float))0.0f;
    const ACROSS(int) column = ACROSS(convert_int)(within);
    const ACROSS(float) upper = (within - ACROSS(convert_float)(column)) * whole;
    Taps taps;
    ACROSS(vstore)(ACROSS(as_uint)(column), 0, taps.column);
    ACROSS(vstore)(whole - upper, 0, taps.lower);
    ACROSS(vstore)(upper, 0, taps.upper);
    return taps;
}

// Moves the sums of one pixel from or to the slices, which begin at `pixel`.
INLINE void exchange(floats sums[PLANES], __global float* pixel, long slice_step, int slices,
                     bool store) {
    UNROLLED(plane, PLANES) {
        float values[LANES];
        STORE_LANES(values, store ? sums[plane] : (floats)0.0f);
        UNROLLED(lane, LANES) {
            const int slice = plane * LANES + lane;
            if (slice < slices && store) {
                pixel[slice * slice_step] = values[lane];
            } else if (slice < slices) {
                values[lane] = pixel[slice * slice_step];
            }
        }
        sums[plane] = LOAD_LANES(values);
    }
}

// Adds the angles [span.x, span.y) to `out`. Each row of `planes` has a zero after its last column.
// `rays` holds the cosine, the sine and the weight of each angle.
KERNEL void back_project(STACK(const float, planes), STACK(float, out), __global const float4* rays,
                         int2 span, float axis, int width, int size, int slices) {
    const int first_x = (int)group_index(0) * GROUP_X * PIXELS_X + (int)get_local_id(0);
    const int first_y = (int)group_index(1) * GROUP_Y * PIXELS_Y + (int)get_local_id(1);
    const int first_plane = (int)get_global_id(2) * PLANES;
    const int own_slices = slices - first_plane * LANES;
    const float middle = 0.5f * (float)(size - 1);

    float offsets[PIXELS_X];
    UNROLLED(i, PIXELS_X) {
        offsets[i] = (float)(first_x + i * GROUP_X) - middle;
    }
    const ACROSS(float) across = ACROSS(vload)(0, offsets);

    floats sums[PIXELS_Y][PIXELS_X][PLANES];
#define EXCHANGE_TILE(wanted, store)                                                               \
    FOR_TILE_ROWS(j) {                                                                             \
        UNROLLED(i, PIXELS_X) {                                                                    \
            const int x = first_x + i * GROUP_X;                                                   \
            const int y = first_y + j * GROUP_Y;                                                   \
            exchange(sums[j][i], ROW(out, first_plane* LANES, y) + x, out_steps.x,                 \
                     (wanted) && x < size && y < size ? own_slices : 0, store);                    \
        }                                                                                          \
    }
    EXCHANGE_TILE(span.x > 0, false)

    for (int angle = span.x; angle < span.y; ++angle) {
        const float4 ray = rays[angle];
        FOR_TILE_ROWS(j) {
            const float start = axis - ((float)(first_y + j * GROUP_Y) - middle) * ray.y;
            const Taps taps = taps_at(start + across * ray.x, ray.z, (float)(width - 1));
            UNROLLED(i, PIXELS_X) {
                UNROLLED(plane, PLANES) {
                    __global const float* columns =
                        ROW(planes, first_plane + plane, angle) + (size_t)taps.column[i] * LANES;
                    sums[j][i][plane] += taps.lower[i] * LOAD_ALIGNED(floats, columns);
                    sums[j][i][plane] += taps.upper[i] * LOAD_ALIGNED(floats, columns + LANES);
                }
            }
        }
    }
    EXCHANGE_TILE(true, true)
}
