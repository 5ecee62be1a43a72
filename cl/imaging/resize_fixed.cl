// Resampling as Pillow and torchvision do it: integer weights, and 8 bits after each of two passes.
// A strip of columns walks down a band of the output, a step of source rows at a time. It filters
// the step across, and adds it to the output rows that it touches, which carry their sums until
// they are whole.
//
// ROWS_FIRST  the passes change places: a step is of output rows, filtered down as they are read

#include "common/prefetch.cl"
#include "imaging/resize_finish.cl"
#include "imaging/resize_fixed_pixels.cl"

// Either defines Strip and its functions.
#if LANES == 1
#include "imaging/resize_fixed_words.cl"
#else
#include "imaging/resize_fixed_lanes.cl"
#endif

INLINE void store_pass(const Strip* strip, const Picture* picture, int pass, Ints bytes[CHANNELS],
                       __global const float* levels, const Output* output, Target target) {
    divide_by_alpha(picture, bytes);
    Floats values[CHANNELS];
    UNROLLED(channel, CHANNELS) {
        SPLIT(Ints, int) level = {bytes[channel]};
        SPLIT(Floats, float) value;
        UNROLLED(lane, LANES) {
            value.lane[lane] = (levels + 256 * channel)[(uint)level.lane[lane]];
        }
        values[channel] = value.all;
    }
    const int x = strip->left + pass * LANES;
    const Ints index = x + lane_numbers() - picture->source.across.start;
    pad_where(index < 0 || index >= picture->source.across.to, values, output);
    deliver(values, output, target, x);
}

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
            store_pass(strip, picture, pass, sums, levels, output, rows_down(first, output, y));
        }
    }
}

INLINE void pad_rows(const Strip* strip, const Output* output, Target first, int begin, int end) {
    for (int y = begin; y < end; ++y) {
        for (int pass = 0; pass < strip->passes; ++pass) {
            Floats values[CHANNELS];
            UNROLLED(channel, CHANNELS) {
                values[channel] = output->pad[channel];
            }
            deliver(values, output, rows_down(first, output, y), strip->left + pass * LANES);
        }
    }
}

INLINE void walk_columns_first(Strip* strip, const Picture* picture, __global const int4* weights,
                               __global const float* levels, const Output* output, Target first,
                               int top, int bottom) {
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

INLINE void walk_rows_first(Strip* strip, const Picture* picture, __global const int4* weights,
                            __global const float* levels, const Output* output, Target first,
                            int top, int bottom) {
    for (int step = top / 4; 4 * step < bottom; step += QUADS) {
        filter_step(strip, picture, weights, step);
#pragma nounroll
        for (int y = max(4 * step, top); y < min(4 * (step + QUADS), bottom); ++y) {
            for (int pass = 0; pass < PASSES && pass < strip->passes; ++pass) {
                Ints bytes[CHANNELS];
                pick_row(strip, pass, y - 4 * step, bytes);
                store_pass(strip, picture, pass, bytes, levels, output,
                           rows_down(first, output, y));
            }
        }
    }
}

// `levels` holds what each value of each channel becomes when it is normalised.
KERNEL void resize_fixed(PICTURE_PARAMETERS, __global const float* restrict levels, int columns,
                         int band, __global Stored* restrict out, ulong out_offset, Output output) {
    DECLARE_STRIP(strip);

    const uint index = group_index(2);
    const Picture picture = PICTURE_AT(index);
    const Axis down = picture.source.down;
    __global const int4* weights = (__global const int4*)tables;
    const Target first = first_row(out + out_offset, &output, &picture.source, index);
    const int left = group_index(0) * columns;
    open_strip(&strip, &picture, left, min(left + columns, (int)output.width));

    const int band_top = group_index(1) * band;
    const int band_end = min(band_top + band, (int)output.height);
    const int top = clamp(down.start, band_top, band_end);
    const int bottom = clamp(min(down.start + down.to, down.extent), top, band_end);
    pad_rows(&strip, &output, first, band_top, top);
    pad_rows(&strip, &output, first, bottom, band_end);
#if ROWS_FIRST
    walk_rows_first(&strip, &picture, weights, levels, &output, first, top, bottom);
#else
    walk_columns_first(&strip, &picture, weights, levels, &output, first, top, bottom);
#endif
}
