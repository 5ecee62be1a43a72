// How a CPU resizes: it blends a source row across into a line, and makes an output row from two
// lines. A line serves every output row that needs it, and the loops are short enough to overlap.

#include "common/prefetch.cl"
#include "imaging/resize_blend.cl"

// A work-item's part of the table of columns, unpacked.
typedef struct {
    Ints flags[PASSES];
    Ints weights[PASSES];
    int first[PASSES][LANES];
    int second[PASSES][LANES];
    // Of these passes, those from `begin` to `end` are not all padding.
    int passes;
    int begin;
    int end;
} Columns;

typedef struct {
    Samples samples[PASSES][CHANNELS];
    int y;
} Line;

INLINE void read_columns(Columns* columns, __global const int* table, int count) {
    columns->passes = min((count + LANES - 1) / LANES, PASSES);
    columns->begin = columns->passes;
    columns->end = 0;
    for (int pass = 0; pass < columns->passes; ++pass) {
        SPLIT(Ints, int) flags, weights;
        UNROLLED(lane, LANES) {
            const int2 column = LOAD_ALIGNED(int2, table + 2 * (pass * LANES + lane));
            flags.lane[lane] = column.x;
            weights.lane[lane] = column.y;
            columns->first[pass][lane] = tap_index(column, 0) * COLUMN_STEP;
            columns->second[pass][lane] = tap_index(column, 1) * COLUMN_STEP;
        }
        columns->flags[pass] = flags.all;
        columns->weights[pass] = weights.all;
        if (any_lane((flags.all & IS_PADDING) == 0)) {
            columns->begin = min(columns->begin, pass);
            columns->end = pass + 1;
        }
    }
}

// `ahead` is a row that is needed soon.
INLINE void blend_line(Line* line, const Picture* picture, const Columns* columns, int y,
                       bool exactly, __global const SAMPLE* ahead) {
    for (int pass = columns->begin; pass < columns->end; ++pass) {
        const int* first = columns->first[pass];
        const int* second = columns->second[pass];
        CPU_PREFETCH(ahead + (uint)first[0]);
        CPU_PREFETCH(ahead + (uint)first[LANES / 2]);
        Taps taps;
        if (FETCH_OVERRUNS && exactly) {
            fetch_taps_exactly(&taps, picture, y, first, second);
        } else {
            fetch_taps(&taps, picture, y, first, second);
        }
        UNROLLED(channel, CHANNELS) {
            line->samples[pass][channel] = blend_taps(
                &taps, channel, columns->flags[pass] & HAS_SECOND_TAP, columns->weights[pass]);
        }
    }
    line->y = y;
}

// The two taps of a row are neighbours, so the lowest bit of each one's index gives it a line.
INLINE const Line* line_of_tap(Line lines[2], const Picture* picture, const Columns* columns,
                               int2 row, int2 next_row, int tap) {
    const int y = tap_index(row, tap);
    Line* line = &lines[y % 2];
    if (line->y != y) {
        blend_line(line, picture, columns, y, (row.x & NEAR_THE_END) != 0,
                   row_of(picture, tap_index(next_row, tap)));
    }
    return line;
}

INLINE void make_rows(const Picture* picture, const Output* output, Target target) {
    const uint left = (uint)get_global_id(0) * PASSES * LANES;
    if (left >= output->width) {
        return;
    }
    Columns columns;
    read_columns(&columns, picture->columns + 2 * left, output->width - left);
    Line lines[2];
    lines[0].y = lines[1].y = -1;
    const uint bottom = min(target.y + ROWS, output->height);
    for (; target.y < bottom; target = rows_down(target, output, 1)) {
        const int2 row = LOAD_ALIGNED(int2, picture->rows + 2 * target.y);
        const int2 next_row =
            LOAD_ALIGNED(int2, picture->rows + 2 * min(target.y + 1, output->height - 1));
        const int end = (row.x & IS_PADDING) != 0 ? 0 : columns.end;
        const Line* taps[2] = {lines, lines};
#pragma nounroll
        for (int tap = 0; end > 0 && tap < (METHOD == NEAREST ? 1 : 2); ++tap) {
            taps[1] = taps[tap] = line_of_tap(lines, picture, &columns, row, next_row, tap);
        }
        for (int pass = 0; pass < columns.passes; ++pass) {
            Floats values[CHANNELS];
            UNROLLED(channel, CHANNELS) {
                values[channel] = output->pad[channel];
            }
            if (pass >= columns.begin && pass < end) {
                UNROLLED(channel, CHANNELS) {
                    values[channel] =
                        blend_down(taps[0]->samples[pass][channel], taps[1]->samples[pass][channel],
                                   row.y, picture->source.halves);
                }
                normalise(values, output);
                pad_where(columns.flags[pass] & IS_PADDING, values, output);
            }
            deliver(values, output, target, left + pass * LANES);
        }
    }
}
