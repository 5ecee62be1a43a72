// The recurrence. A tile is up to COLUMNS samples wide and as tall as the template: one row of it
// stays in registers while it moves down, so only the column between two tiles passes through
// memory, and one program serves every length.
#include "wlcss/lanes.cl"

#if SYMBOL_TABLE
#define SAMPLE int
#else
#define SAMPLE VALUE
#endif

typedef PER_SEGMENT(SAMPLE) Samples;
typedef PER_SEGMENT(VALUE) Distances;

typedef struct {
    Values reward;
    Values penalty;
    Values accepted;
} Parameters;

typedef struct {
    __global const int* samples;
    int length;
    __global const int* table;
    int symbols;
} Template;

// `start` is dead code without STARTS.
typedef struct {
    Values score;
    Words start;
} Cell;

// A row's own inputs: the template's sample, and the cell to the left of the tile.
typedef struct {
    SAMPLE expected[CHANNELS];
    Cell left;
} RowHead;

typedef struct {
    Samples seen[COLUMNS][CHANNELS];
    int width;
    // Lanes whose segment has ended are not running, and keep their column.
    LANES_OF(int) running;
    // The latest row, and the cell to its left.
    Cell row[COLUMNS];
    Cell corner;
} Tile;

#if SYMBOL_TABLE
INLINE Distances look_up(const Template* pattern, int expected, Samples seen) {
    SPLIT(Samples, int) symbols = {seen};
    SPLIT(Distances, VALUE) found;
    UNROLLED_FOR(lane, SEGMENT_LANES) {
        found.lane[lane] = (VALUE)pattern->table[expected * pattern->symbols + symbols.lane[lane]];
    }
    return found.all;
}
#define DISTANCE(pattern, expected, seen) look_up(pattern, expected, seen)
#elif FLOAT_SCORES
#define DISTANCE(pattern, expected, seen) ((void)(pattern), fabs((seen) - (expected)))
#else
#define DISTANCE(pattern, expected, seen)                                                          \
    ((void)(pattern), CAT(as_, PER_SEGMENT(int))(abs((seen) - (expected))))
#endif

INLINE Values highest(Values first, Values second, Values third) {
#define BITS(values) CAT(as_, LANES_OF(int))(values)
    return CAT(as_, LANES_OF(VALUE))(max(max(BITS(first), BITS(second)), BITS(third)));
}

INLINE Cell next_cell(Cell diagonal, Cell up, Cell left, Values distance, Parameters parameters) {
    const Values best = highest(diagonal.score, up.score, left.score);
    const LANES_OF(int) match = distance <= parameters.accepted;
    const Words aside = up.score == best ? up.start : left.start;
    Cell cell;
    cell.score = match ? diagonal.score + parameters.reward : best - parameters.penalty * distance;
    cell.start = (match | (diagonal.score == best)) ? diagonal.start : aside;
    return cell;
}

INLINE Cell load_cell(__global const Words* place) {
    Cell cell;
    cell.score = CAT(as_, LANES_OF(VALUE))(place[0]);
    cell.start = place[STARTS * INTERLEAVE];
    return cell;
}

INLINE void store_cell(__global Words* place, Cell cell) {
    place[0] = CAT(as_, LANES_OF(uint))(cell.score);
#if STARTS
    place[INTERLEAVE] = cell.start;
#endif
}

// Above the template. A path leaves there diagonally, so it starts at the next sample.
INLINE Cell top_cell(Words next_sample) {
    Cell cell;
    cell.score = ZERO_SCORE;
    cell.start = next_sample;
    return cell;
}

INLINE RowHead load_head(const Template* pattern, __global const Words* column, int y) {
    RowHead head;
    UNROLLED_FOR(channel, CHANNELS) {
        head.expected[channel] = (SAMPLE)pattern->samples[y * CHANNELS + channel];
    }
    head.left = load_cell(column + y * ROW_STEP);
    return head;
}

// Moves the tile down a row, and returns the cell that this row leaves in the column.
INLINE Cell walk_row(Tile* tile, const RowHead* head, const Template* pattern,
                     Parameters parameters) {
    Cell diagonal = tile->corner;
    Cell left = tile->corner = head->left;
    UNROLLED_FOR(x, COLUMNS) {
        if (x < tile->width) {
            Distances distance = DISTANCE(pattern, head->expected[0], tile->seen[x][0]);
            UNROLLED_FOR(other, CHANNELS - 1) {
                distance += DISTANCE(pattern, head->expected[other + 1], tile->seen[x][other + 1]);
            }
            const Cell up = tile->row[x];
            tile->row[x] = left = next_cell(diagonal, up, left, (Values)distance, parameters);
            diagonal = up;
        }
    }
    left.score = tile->running ? left.score : head->left.score;
    left.start = tile->running ? left.start : head->left.start;
    return left;
}

// Moves `column` past the tile, whose first sample has the number `position`, and leaves the
// template's last row in the tile.
INLINE void walk_tile(Tile* tile, const Template* pattern, Parameters parameters, Words position,
                      __global Words* column) {
    tile->corner = top_cell(position);
    UNROLLED_FOR(x, COLUMNS) {
        tile->row[x] = top_cell(position + (uint)x + 1);
    }
    // Two rows a turn let the compiler rename registers instead of moving them. Heads are loaded a
    // row ahead of their use.
    const int last = pattern->length - 1;
    RowHead even = load_head(pattern, column, 0);
    int y = 0;
    for (; y < last; y += 2) {
        const RowHead odd = load_head(pattern, column, y + 1);
        const Cell upper = walk_row(tile, &even, pattern, parameters);
        even = load_head(pattern, column, min(y + 2, last));
        const Cell lower = walk_row(tile, &odd, pattern, parameters);
        store_cell(column + y * ROW_STEP, upper);
        store_cell(column + (y + 1) * ROW_STEP, lower);
    }
    if (y == last) {
        store_cell(column + y * ROW_STEP, walk_row(tile, &even, pattern, parameters));
    }
}
