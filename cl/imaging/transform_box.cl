// The source pixels under a tile, in local memory. Its rows have at most BOX_QUADS x 16 bytes.
// FILL_DIFFERS if there is nodata and the fill is another value.

#include "common/memory.cl"
#include "imaging/raster_words.cl"
#include "imaging/transform_blend.cl"

#define QUAD_SAMPLES (16 / SAMPLE_BYTES)

typedef struct {
    __local uint* words;
    uint pitch;
    // In the source.
    int2 corner;
    int2 size;
    int2 source_size;
    Value fill;
    Value nodata;
} Box;

INLINE bool sees_source(Box box) {
    return box.corner.x + box.size.x > 0 && box.corner.x < box.source_size.x &&
           box.corner.y + box.size.y > 0 && box.corner.y < box.source_size.y;
}

// The 16 bytes from sample `first` of row `y`, some or all of which lie outside. Those read as
// nodata if there is any, which keeps them out of the blend.
INLINE uint4 load_edge_quad(Box box, __global const SAMPLE* image, ulong row_stride, int first,
                            int y) {
    const uint samples = (uint)y < (uint)box.source_size.y ? box.source_size.x * CHANNELS : 0;
    const Value outside = FILL_DIFFERS ? box.nodata : box.fill;
    uint words[4] = {0};
    UNROLLED(i, QUAD_SAMPLES) {
        const Value sample =
            (uint)(first + i) < samples ? image[y * row_stride + first + i] : outside;
        words[i / SAMPLES_PER_WORD] |= (as_uint(sample) & SAMPLE_MASK)
                                       << i % SAMPLES_PER_WORD * SAMPLE_BITS;
    }
    return (uint4)(words[0], words[1], words[2], words[3]);
}

// What a sample becomes whose nearest tap reads as nodata.
INLINE Values nodata_or_fill(Box box, Positions at) {
    const Uints x = AS_UINTS(at.x + box.corner.x) + (at.across >> 31);
    const Uints y = AS_UINTS(at.y + box.corner.y) + (at.down >> 31);
    const Ints inside = (x < (uint)box.source_size.x) & (y < (uint)box.source_size.y);
    return FILL_DIFFERS ? (inside ? (Values)box.nodata : (Values)box.fill) : (Values)box.nodata;
}

// An output sample from its four taps, a b above c d. Those that are nodata are left out.
INLINE Values sample_from(Box box, Positions at, Values a, Values b, Values c, Values d) {
    const Values plain = LINEAR ? blend_all(a, b, c, d, at.across, at.down) : a;
    const Flags partial = has_nodata(a, b, c, d, box.nodata);
    if (!HAS_NODATA || !any_lane(partial)) {
        return off_nodata(plain, box.nodata);
    }
    const Ints right = AS_INTS(at.across) < 0;
    const Values nearest = AS_INTS(at.down) < 0 ? (right ? d : c) : (right ? b : a);
    const Flags missing = is_nodata(nearest, box.nodata);
    if (all_lanes(missing)) {
        return nodata_or_fill(box, at);
    }
    const Values taps[4] = {a, b, c, d};
    const Values blended =
        partial ? blend_valid(taps, nearest, at.across, at.down, box.nodata) : plain;
    return missing ? nodata_or_fill(box, at) : off_nodata(blended, box.nodata);
}
