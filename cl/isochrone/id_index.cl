// The index of cell ids, which src/isochrone/id_index.hpp describes.

#include "common/launch.cl"

#define NO_ID (-9999)
#define NO_PIVOT 0xffffffffu
#define NO_PLACE 0xffffffffu
#define ZONE_FLAG 0x80000000u

// A cell's words in `zones`. The first six describe the zone that the cell owns, if any: its top
// row and left column are stored inverted. The last three are places plus 1, or 0 for none.
#define ZONE_COUNT 0
#define ZONE_TOP 1
#define ZONE_LEFT 2
#define ZONE_BOTTOM 3
#define ZONE_RIGHT 4
#define ZONE_HEAD 5
#define ZONE_NEXT 6
#define ZONE_OWNER 7
#define ZONE_WORDS 8

typedef struct {
    __global const uint* places;
    __global const uint* zones;
    long first_id;
    uint slots;
    uint column_bits;
    uint width;
} IdIndex;

INLINE uint home_slot(IdIndex index, long id) {
    return (uint)((ulong)id * 0x9e3779b97f4a7c15ul >> 32) >> clz(index.slots - 1);
}

INLINE int row_of(IdIndex index, uint place) {
    return place >> index.column_bits;
}

INLINE int column_of(IdIndex index, uint place) {
    return place & ((1u << index.column_bits) - 1);
}

INLINE uint cell_of(IdIndex index, uint place) {
    return row_of(index, place) * index.width + column_of(index, place);
}
