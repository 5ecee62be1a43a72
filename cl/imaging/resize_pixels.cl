// How a GPU resizes: a work-item makes a pixel in each of ROWS rows at once, which hides the
// latency of its loads, and does so PASSES times along the rows.

#include "imaging/resize_blend.cl"

INLINE void resample(const Picture* picture, int2 column, const int2 rows[ROWS],
                     float values[ROWS][CHANNELS]) {
    const int has_second = column.x & HAS_SECOND_TAP;
    const int first[1] = {tap_index(column, 0) * COLUMN_STEP};
    const int second[1] = {tap_index(column, 1) * COLUMN_STEP};

    Taps taps[ROWS][2];
    int any_flags = 0;
    UNROLLED(row, ROWS) {
        any_flags |= rows[row].x;
    }
    if (FETCH_OVERRUNS && (any_flags & NEAR_THE_END) != 0) {
        UNROLLED(row, ROWS) {
            UNROLLED(tap, 2) {
                fetch_taps_exactly(&taps[row][tap], picture, tap_index(rows[row], tap), first,
                                   second);
            }
        }
    } else {
        UNROLLED(row, ROWS) {
            UNROLLED(tap, 2) {
                fetch_taps(&taps[row][tap], picture, tap_index(rows[row], tap), first, second);
            }
        }
    }

    UNROLLED(row, ROWS) {
        UNROLLED(channel, CHANNELS) {
            Samples blended[2];
            UNROLLED(tap, 2) {
                blended[tap] = blend_taps(&taps[row][tap], channel, has_second, column.y);
            }
            values[row][channel] =
                blend_down(blended[0], blended[1], rows[row].y, picture->source.halves);
        }
    }
}

// Makes the pixels in column `x` of the rows from the target on, of which `count` exist.
INLINE void make_pixels(const Picture* picture, int2 column, const int2 rows[ROWS],
                        const Output* output, Target target, uint x, int count) {
    int common_flags = IS_PADDING;
    float values[ROWS][CHANNELS];
    UNROLLED(row, ROWS) {
        common_flags &= rows[row].x;
        UNROLLED(channel, CHANNELS) {
            values[row][channel] = 0.0f;
        }
    }
    if (!common_flags && (column.x & IS_PADDING) == 0) {
        resample(picture, column, rows, values);
    }
    UNROLLED(row, ROWS) {
        if (row == 0 || row < count) {
            normalise(values[row], output);
            pad_where((column.x | rows[row].x) & IS_PADDING, values[row], output);
            deliver(values[row], output, rows_down(target, output, row), x);
        }
    }
}

INLINE void make_rows(const Picture* picture, const Output* output, Target target) {
    int2 rows[ROWS];
    UNROLLED(row, ROWS) {
        rows[row] = LOAD_ALIGNED(int2, picture->rows + 2 * target.y + 2 * row);
    }
    uint x = group_index(0) * PASSES * GROUP_X + (uint)get_local_id(0);
#pragma nounroll
    for (uint pass = 0; pass < PASSES && x < output->width; ++pass, x += GROUP_X) {
        make_pixels(picture, LOAD_ALIGNED(int2, picture->columns + 2 * x), rows, output, target, x,
                    output->height - target.y);
    }
}
