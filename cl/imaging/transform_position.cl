// A position in the source has 32 bits of fraction and is an exact linear function of the output
// pixel, so no result depends on how the work is divided.

#include "imaging/raster_samples.cl"

// One in each lane: the whole parts, and the fractions.
typedef struct {
    Ints x;
    Ints y;
    Uints across;
    Uints down;
} Positions;

// `map` holds the position (u, v) of output pixel (0, 0), then the cosine and the sine.
INLINE long2 source_position(long4 map, int x, int y) {
    return (long2)(map.x + x * map.z + y * map.w, map.y - x * map.w + y * map.z);
}

INLINE long2 step_right(long4 map) {
    return (long2)(map.z, -map.w);
}

INLINE int whole(long coordinate) {
    return (int)(coordinate >> 32);
}

INLINE bool is_inside(int x, int y, int2 size) {
    return ((uint)x < (uint)size.x) & ((uint)y < (uint)size.y);
}
