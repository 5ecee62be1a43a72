// The walk of resize_fixed.cl, an output row at a time. A step is added to the rows that it
// touches, which carry their sums until they are whole.
//
// ROWS_FIRST  the passes change places: a step is of output rows, filtered down as they are read

#include "imaging/resize_fixed_pixels.cl"
#include "imaging/resize_fixed_quads.cl"

// Either defines Strip and its functions.
#if LANES == 1
#include "imaging/resize_fixed_words.cl"
#else
#include "imaging/resize_fixed_lanes.cl"
#endif

// Adds a step to one output row, and stores the row if that was its last.
INLINE void add_step(Strip* strip, const Picture* picture, __global const int4* weights,
                     __global const float* levels, Span row, int step, const Output* output,
                     Target first, uint y) {
    const int bits = picture->source.down.bits;
    int4 quads[QUADS];
    UNROLLED(quad, QUADS) {
        quads[quad] = has_quad(row, step + quad) ? weights[WEIGHT_AT(row, step + quad)] : (int4)(0);
    }
    for (int pass = 0; pass < PASSES && pass < strip->passes; ++pass) {
        Ints sums[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            sums[channel] = BEGIN(row) >= step ? (Ints)(1 << (bits - 1))
                                               : CARRIED(strip, y % CARRIED_ROWS, pass, channel);
        }
        add_rows(strip, pass, row, step, quads, sums);
        if (END(row) > step + QUADS) {
            UNROLLED(channel, CHANNELS) {
                CARRIED(strip, y % CARRIED_ROWS, pass, channel) = sums[channel];
            }
        } else {
            UNROLLED(channel, CHANNELS) {
                sums[channel] = to_byte(sums[channel], bits);
            }
            store_bytes(picture, strip->left + pass * LANES, sums, levels, output,
                        rows_down(first, output, y));
        }
    }
}

#if !ROWS_FIRST

INLINE void walk(Strip* strip, const Picture* picture, __global const int4* weights,
                 __global const float* levels, const Output* output, Target first, int top,
                 int bottom) {
    __global const Span* rows = (__global const Span*)picture->rows;
    // When it enlarges, a step may leave more rows unfinished than can be carried, so the walk
    // starts again for every few.
    const int leg = picture->source.down.to > picture->source.down.from ? CARRIED_ROWS : bottom;
    int leg_end = top;
    int step = 0;
    for (int unfinished = top; unfinished < bottom; step += QUADS) {
        if (unfinished == leg_end) {
            leg_end = min(leg_end + leg, bottom);
            step = 0;
        }
        Span row = rows[unfinished];
        step = max(step, BEGIN(row));
        filter_step(strip, picture, weights, step);
#pragma nounroll
        for (int y = unfinished; y < leg_end && BEGIN(row) < step + QUADS; ++y) {
            const Span next = rows[min(y + 1, leg_end - 1)];
            add_step(strip, picture, weights, levels, row, step, output, first, y);
            unfinished += END(row) <= step + QUADS;
            row = next;
        }
    }
}

#else

INLINE void walk(Strip* strip, const Picture* picture, __global const int4* weights,
                 __global const float* levels, const Output* output, Target first, int top,
                 int bottom) {
    for (int step = top / 4; 4 * step < bottom; step += QUADS) {
        filter_step(strip, picture, weights, step);
#pragma nounroll
        for (int y = max(4 * step, top); y < min(4 * (step + QUADS), bottom); ++y) {
            for (int pass = 0; pass < PASSES && pass < strip->passes; ++pass) {
                Ints bytes[CHANNELS];
                pick_row(strip, pass, y - 4 * step, bytes);
                store_bytes(picture, strip->left + pass * LANES, bytes, levels, output,
                            rows_down(first, output, y));
            }
        }
    }
}

#endif
