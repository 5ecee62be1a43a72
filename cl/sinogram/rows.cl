// How the passes that are bound by memory walk along a row. A work-item takes ITEMS runs of LANES
// columns at a time, spaced so that its group covers a chunk without gaps, and issues all of its
// loads before it uses one. Nothing depends on the width or the alignment of the rows.

#include "common/prefetch.cl"
#include "sinogram/stack.cl"

#ifndef SOURCE
#define SOURCE float
#endif

#define ITEM_STEP (GROUP_X * LANES)
#define CHUNK_COLUMNS (ITEM_STEP * ITEMS)

typedef struct {
    Floats item[ITEMS];
} Chunk;

// Chunks start on a cache line of the row that is written, so the first may begin before column 0.
INLINE int first_column(__global const float* target) {
    const int lead = MISALIGNMENT(target, LINE_BYTES) / sizeof(float);
    return (int)get_group_id(0) * CHUNK_COLUMNS + (int)get_local_id(0) * LANES - lead;
}

#define FOR_CHUNKS(x, target, width)                                                               \
    for (int x = first_column(target); x < (width); x += (int)get_num_groups(0) * CHUNK_COLUMNS)

// A CPU takes the rows one after another, and cannot foresee where the next one starts.
#define PREFETCH_NEXT_ROW(stack, address)                                                          \
    UNROLLED(line, (CHUNK_COLUMNS * (int)sizeof(*stack) + LINE_BYTES - 1) / LINE_BYTES *           \
                       (GROUP_X == 1)) {                                                           \
        CPU_PREFETCH((address) + stack##_steps.y + line * (LINE_BYTES / sizeof(*stack)));          \
    }

// A span holds the columns from its x up to its y.
INLINE bool holds(int2 span, int first, int count) {
    return first >= span.x && first <= span.y - count;
}

// With vectors, a chunk that lies wholly inside or outside a span skips the tests of each item.
#define CHUNK_REACH ((ITEMS - 1) * ITEM_STEP + LANES)
#define ALL_INSIDE(span, first) (LANES > 1 && holds(span, first, CHUNK_REACH))
#define ALL_OUTSIDE(span, first)                                                                   \
    (LANES > 1 && ((first) >= (span).y || (first) <= (span).x - CHUNK_REACH))

// Of a vector that the span does not hold.
#define CROSSES_AN_END(span, first) (LANES > 1 && (first) > (span).x - LANES && (first) < (span).y)

// Defines `name(row, x, span)`: the chunk at x, with zeros for the columns outside the span.
#define DEFINE_CHUNK_LOAD(name, type)                                                              \
    RARE Floats name##_part(__global const type* row, int x, int2 span) {                          \
        Lanes values = {0.0f};                                                                     \
        for (int lane = 0; lane < LANES; ++lane) {                                                 \
            values.lane[lane] = holds(span, x + lane, 1) ? row[x + lane] : 0.0f;                   \
        }                                                                                          \
        return values.all;                                                                         \
    }                                                                                              \
    INLINE Floats name##_item(__global const type* row, int x, int2 span, bool inside) {           \
        if (inside || holds(span, x, LANES)) {                                                     \
            return TO_FLOATS(UNALIGNED(LANED(type), row + x));                                     \
        }                                                                                          \
        return CROSSES_AN_END(span, x) ? name##_part(row, x, span) : 0.0f;                         \
    }                                                                                              \
    INLINE Chunk name(__global const type* row, int x, int2 span) {                                \
        Chunk chunk = {{0.0f}};                                                                    \
        if (ALL_INSIDE(span, x)) {                                                                 \
            UNROLLED(i, ITEMS) {                                                                   \
                chunk.item[i] = name##_item(row, x + i * ITEM_STEP, span, true);                   \
            }                                                                                      \
        } else if (!ALL_OUTSIDE(span, x)) {                                                        \
            UNROLLED(i, ITEMS) {                                                                   \
                chunk.item[i] = name##_item(row, x + i * ITEM_STEP, span, false);                  \
            }                                                                                      \
        }                                                                                          \
        return chunk;                                                                              \
    }

DEFINE_CHUNK_LOAD(load_chunk, float)
DEFINE_CHUNK_LOAD(load_source_chunk, SOURCE)

INLINE void store_chunk(__global float* row, int x, int width, Chunk chunk) {
    const int2 span = (int2)(0, width);
    if (ALL_INSIDE(span, x)) {
        UNROLLED(i, ITEMS) {
            FLOATS_AT(row + x + i * ITEM_STEP) = chunk.item[i];
        }
        return;
    }
    UNROLLED(i, ITEMS) {
        const int first = x + i * ITEM_STEP;
        if (holds(span, first, LANES)) {
            FLOATS_AT(row + first) = chunk.item[i];
        } else if (CROSSES_AN_END(span, first)) {
            store_part(row, first, width, chunk.item[i]);
        }
    }
}
