// Turns an image a tile at a time. A work-group copies the box of source pixels under a TILE_X x
// TILE_Y piece of the output to local memory, and gathers from that without a bounds check, so its
// speed depends little on the angle or on the length of the rows. Without LINEAR, the host has
// added the half that makes the one tap the nearest.

#include "imaging/transform_box.cl"

// Either defines load_box and make_tile.
#if LANES == 1
#include "imaging/transform_words.cl"
#else
#include "imaging/transform_lanes.cl"
#endif

// `box_offset` leads from the position of a tile's first pixel to the least position in the tile.
KERNEL void transform(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                      int2 out_size, long4 map, Parameter fill, Parameter nodata, long2 box_offset,
                      int2 box_size, uint pitch, __local uint4* quads) {
    const int2 tile = (int2)(group_index(0), group_index(1)) * (int2)(TILE_X, TILE_Y);
    const long2 least = source_position(map, tile.x, tile.y) + box_offset;
    const int2 corner = (int2)(whole(least.x), whole(least.y));
    const Box box = {(__local uint*)quads, pitch, corner, box_size, source_size, fill, nodata};
    if (sees_source(box)) {
        load_box(box, THIS_IMAGE(source), source_row_stride);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // From here on, positions count from the box's corner and pixels from the tile's.
    map.xy = (least & 0xffffffffL) - box_offset;
    make_tile(box, map, THIS_IMAGE(out), out_row_stride, out_size, tile);
}
