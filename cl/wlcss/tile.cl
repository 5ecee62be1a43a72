// The recurrence. A tile is up to COLUMNS samples wide and as tall as the template: one row of it
// stays in registers while it moves down, so only the column between two tiles passes through
// memory, and one program serves every length.
#include "common/memory.cl"
#include "common/prefetch.cl"
#include "wlcss/pairs.cl"

#if SYMBOL_TABLE
#define SAMPLE int
#else
#define SAMPLE VALUE
#endif

// A tile's samples fill vectors column by column: one column each, or across sets LANES columns.
typedef LANED(SAMPLE) Samples;
#define SAMPLE_VECTORS ((COLUMNS + SET_LANES - 1) / SET_LANES)

typedef struct {
    Values reward;
    Values penalty;
    Values accepted;
} Parameters;

typedef struct {
    __global const int* samples;
    int length;
    __global const VALUE* table;
    int symbols;
} Template;

// `start` is dead code without STARTS.
typedef struct {
    Values score;
    Uints start;
} Cell;

// A row's own inputs: the template's sample, and the cell to the left of the tile.
typedef struct {
    int expected[CHANNELS];
    Cell left;
} RowHead;

typedef struct {
    Samples seen[CHANNELS][SAMPLE_VECTORS];
    // Lanes whose segment has ended are not running, and keep their column.
    Ints running;
    // The latest row, and the cell to its left.
    Cell row[COLUMNS];
    Cell corner;
} Tile;

#if SYMBOL_TABLE
INLINE Values look_up(const Template* pattern, int expected, Samples seen) {
    SPLIT(Samples, int) symbols = {seen};
    SPLIT(Values, VALUE) found;
    const uint row = (uint)(expected * pattern->symbols);
    UNROLLED(lane, LANES) {
        found.lane[lane] = LOAD_LANE(VALUE, pattern->table + (row + (uint)symbols.lane[lane]));
    }
    return found.all;
}
#define DISTANCE(pattern, expected, seen) look_up(pattern, expected, seen)
#elif FLOAT_SCORES
#define DISTANCE(pattern, expected, seen) ((void)(pattern), fabs((seen) - (expected)))
#elif PAIRS && TARGET_PTX
// One instruction, where a difference and its magnitude are two.
INLINE Values gaps(Values seen, int expected) {
    SPLIT(Values, int) values = {seen};
    UNROLLED(lane, LANES) {
        __asm__("sad.s32 %0, %0, %1, 0;" : "+r"(values.lane[lane]) : "r"(expected));
    }
    return values.all;
}
#define DISTANCE(pattern, expected, seen) ((void)(pattern), gaps(seen, expected))
#else
// Not abs(), which PoCL works out two lanes at a time.
INLINE Values magnitude(Values difference) {
    return max(difference, -difference);
}
#define DISTANCE(pattern, expected, seen) ((void)(pattern), magnitude((seen) - (expected)))
#endif

INLINE Values highest(Values first, Values second, Values third) {
#define BITS(values) AS_INTS(values)
    return CAT(as_, LANED(VALUE))(max(max(BITS(first), BITS(second)), BITS(third)));
}

INLINE Cell next_cell(Cell diagonal, Cell up, Cell left, Values distance, Parameters parameters) {
    const Values best = highest(diagonal.score, up.score, left.score);
    const Ints miss = distance > parameters.accepted;
    const Uints aside = up.score == best ? up.start : left.start;
    Cell cell;
    cell.score = miss ? best - parameters.penalty * distance : diagonal.score + parameters.reward;
    cell.start = (miss & (diagonal.score < best)) ? aside : diagonal.start;
    return cell;
}

INLINE Cell load_cell(__global const Uints* place) {
    Cell cell;
    cell.score = CAT(as_, LANED(VALUE))(place[0]);
    cell.start = place[STARTS * INTERLEAVE];
    return cell;
}

INLINE void store_cell(__global Uints* place, Cell cell) {
    place[0] = AS_UINTS(cell.score);
#if STARTS
    place[INTERLEAVE] = cell.start;
#endif
}

// Above the template. A path leaves there diagonally, so it starts at the next sample.
INLINE Cell top_cell(Uints next_sample) {
    Cell cell;
    cell.score = ZERO_SCORE;
    cell.start = next_sample;
    return cell;
}

// Field by field, since Mesa miscompiles the assignment of a struct to an array's element.
INLINE void put_in_row(Tile* tile, int x, Cell cell) {
    tile->row[x].score = cell.score;
    tile->row[x].start = cell.start;
}

INLINE RowHead load_head(const Template* pattern, __global const Uints* column, int y) {
    RowHead head;
    UNROLLED(channel, CHANNELS) {
        head.expected[channel] = pattern->samples[y * CHANNELS + channel];
    }
    head.left = load_cell(column + y * ROW_STEP);
    return head;
}

// Moves the first `width` columns down a row, and returns the cell that it leaves in the column.
INLINE Cell walk_row(Tile* tile, int width, const RowHead* head, const Template* pattern,
                     Parameters parameters) {
    SPLIT(Values, VALUE) distances[SAMPLE_VECTORS];
    UNROLLED(index, SAMPLE_VECTORS) {
        UNROLLED(channel, CHANNELS) {
            const Values distance =
                DISTANCE(pattern, (SAMPLE)head->expected[channel], tile->seen[channel][index]);
            distances[index].all = channel == 0 ? distance : distances[index].all + distance;
        }
    }
    Cell diagonal = tile->corner;
    Cell left = tile->corner = head->left;
    UNROLLED(x, COLUMNS) {
        if (x < width) {
            const Cell up = tile->row[x];
            const VALUE shared = distances[x / SET_LANES].lane[x % LANES];
#if PAIRS
            left.score = next_pairs(diagonal.score, up.score, left.score, shared, parameters.reward,
                                    parameters.penalty, parameters.accepted);
#else
            const Values distance = ACROSS_SETS ? (Values)shared : distances[x / SET_LANES].all;
            left = next_cell(diagonal, up, left, distance, parameters);
#endif
            put_in_row(tile, x, left);
            diagonal = up;
        }
    }
    left.score = tile->running ? left.score : head->left.score;
    left.start = tile->running ? left.start : head->left.start;
    return left;
}

// Moves `column` past the first `width` samples of the tile, and leaves the template's last row in
// the tile. Heads are loaded a turn ahead of their use. Two rows a turn let a GPU's compiler
// rename registers instead of moving them.
INLINE void walk_down(Tile* tile, int width, bool in_pairs, const Template* pattern,
                      Parameters parameters, __global Uints* column) {
    const int last = pattern->length - 1;
    int y = 0;
    RowHead next = load_head(pattern, column, 0);
    if (in_pairs) {
        RowHead after = load_head(pattern, column, min(1, last));
        for (; y < last; y += 2) {
            // The columns of long templates do not stay in the cache from tile to tile.
            if (y + 5 <= last) {
                GPU_PREFETCH(column + (y + 4) * ROW_STEP);
                GPU_PREFETCH(column + (y + 5) * ROW_STEP);
            }
            const RowHead upper = next;
            const RowHead lower = after;
            next = load_head(pattern, column, min(y + 2, last));
            after = load_head(pattern, column, min(y + 3, last));
            store_cell(column + y * ROW_STEP, walk_row(tile, width, &upper, pattern, parameters));
            store_cell(column + (y + 1) * ROW_STEP,
                       walk_row(tile, width, &lower, pattern, parameters));
        }
    }
#pragma unroll 1
    for (; y <= last; ++y) {
        const RowHead head = next;
        next = load_head(pattern, column, min(y + 1, last));
        store_cell(column + y * ROW_STEP, walk_row(tile, width, &head, pattern, parameters));
    }
}

// Walks as many of `room` samples as suit a tile, and returns how many. Only the last few take a
// tile whose width is unknown to the compiler, which is slower.
#define NARROW (COLUMNS < 8 ? COLUMNS : 8)

INLINE int walk_tile(Tile* tile, int room, Uints position, const Template* pattern,
                     Parameters parameters, __global Uints* column) {
    tile->corner = top_cell(position);
    UNROLLED(x, COLUMNS) {
        put_in_row(tile, x, top_cell(position + (uint)x + 1));
    }
    if (room >= COLUMNS) {
        walk_down(tile, COLUMNS, LANES <= 4, pattern, parameters, column);
        return COLUMNS;
    }
    if (COLUMNS > NARROW && room >= NARROW) {
        walk_down(tile, NARROW, false, pattern, parameters, column);
        return NARROW;
    }
    walk_down(tile, (int)((uint)room % NARROW), false, pattern, parameters, column);
    return room;
}
