// How the passes that are bound by memory walk along a row. A work-item takes ITEMS runs of LANES
// columns at a time, spaced so that its group covers a chunk without gaps, and issues all of its
// loads before it uses one. Nothing depends on the width or the alignment of the rows.

#include "common/memory.cl"
#include "sinogram/lanes.cl"

#ifndef SOURCE
#define SOURCE float
#endif

#define ITEM_STEP (GROUP_X * LANES)
#define CHUNK_COLUMNS (ITEM_STEP * ITEMS)

typedef struct {
    floats item[ITEMS];
} Chunk;

// Chunks start on a cache line of the row that is written, so the first may begin before column 0.
INLINE int first_column(__global const float* target) {
    const int lead = MISALIGNMENT(target, LINE_BYTES) / sizeof(float);
    return (int)get_group_id(0) * CHUNK_COLUMNS + (int)get_local_id(0) * LANES - lead;
}

#define FOR_CHUNKS(x, target, width)                                                               \
    for (int x = first_column(target); x < (width); x += (int)get_num_groups(0) * CHUNK_COLUMNS)

// Defines `name(row, x, span)`: the chunk at x, with zeros for the columns outside [span.x,
// span.y).
#define DEFINE_CHUNK_LOAD(name, type)                                                              \
    static floats name##_ragged(__global const type* row, int x, int2 span) {                      \
        float values[LANES];                                                                       \
        for (int lane = 0; lane < LANES; ++lane) {                                                 \
            values[lane] = x + lane >= span.x && x + lane < span.y ? row[x + lane] : 0.0f;         \
        }                                                                                          \
        return LOAD_LANES(values);                                                                 \
    }                                                                                              \
    INLINE Chunk name(__global const type* row, int x, int2 span) {                                \
        Chunk chunk;                                                                               \
        UNROLLED(i, ITEMS) {                                                                       \
            const int at = x + i * ITEM_STEP;                                                      \
            chunk.item[i] = 0.0f;                                                                  \
            if (at >= span.x && at <= span.y - LANES) {                                            \
                chunk.item[i] = to_floats(LOAD_LANES(row + at));                                   \
            } else if (LANES > 1 && at > span.x - LANES && at < span.y) {                          \
                chunk.item[i] = name##_ragged(row, at, span);                                      \
            }                                                                                      \
        }                                                                                          \
        return chunk;                                                                              \
    }

DEFINE_CHUNK_LOAD(load_chunk, float)
DEFINE_CHUNK_LOAD(load_source_chunk, SOURCE)

static void store_ragged(__global float* row, int x, int width, floats lanes) {
    float values[LANES];
    STORE_LANES(values, lanes);
    for (int lane = 0; lane < LANES; ++lane) {
        if (x + lane >= 0 && x + lane < width) {
            row[x + lane] = values[lane];
        }
    }
}

INLINE void store_chunk(__global float* row, int x, int width, Chunk chunk) {
    UNROLLED(i, ITEMS) {
        const int at = x + i * ITEM_STEP;
        if (at >= 0 && at <= width - LANES) {
            STORE_LANES(row + at, chunk.item[i]);
        } else if (LANES > 1) {
            store_ragged(row, at, width, chunk.item[i]);
        }
    }
}
