// Resampling as Pillow and torchvision do it: integer weights, and 8 bits after each of two passes.
// A strip of columns walks down a band of the output, a step of source rows at a time. It filters
// the step across, and adds it to the output rows that it touches, which carry their sums until
// they are whole. Where Pillow takes rows first, a step is of output rows, filtered as it is read.

#include "common/prefetch.cl"
#include "imaging/resize_finish.cl"
#include "imaging/resize_fixed_pixels.cl"

// Either defines Strip and its functions.
#if LANES == 1
#include "imaging/resize_fixed_words.cl"
#else
#include "imaging/resize_fixed_lanes.cl"
#endif

// `levels` holds what each value of each channel becomes when it is normalised.
INLINE void finish_sums(const Picture* picture, Ints sums[CHANNELS], int bits,
                        __global const float* levels, Floats values[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        sums[channel] = to_byte(sums[channel], bits);
    }
    divide_by_alpha(picture, sums);
    UNROLLED(channel, CHANNELS) {
        SPLIT(Ints, int) level = {sums[channel]};
        SPLIT(Floats, float) value;
        UNROLLED(lane, LANES) {
            value.lane[lane] = levels[256 * channel + level.lane[lane]];
        }
        values[channel] = value.all;
    }
}

// Adds a step to one output row, and stores the row if that was its last.
INLINE void add_step(Strip* strip, const Picture* picture, __global const int4* weights,
                     __global const float* levels, Span row, int step, const Output* output,
                     Target target) {
    const bool rows_first = picture->source.rows_first;
    const int bits = rows_first ? 22 : picture->source.down.bits;
    int4 quads[QUADS];
    UNROLLED(quad, QUADS) {
        const int4 only_this = ((int4)(0, 1, 2, 3) == (int)(target.y % 4)) & (1 << 22);
        quads[quad] = !has_quad(row, step + quad) ? (int4)(0)
                      : rows_first                ? pack_quad(only_this)
                                                  : weights[WEIGHT_AT(row, step + quad)];
    }
    for (int pass = 0; pass < strip->passes; ++pass) {
        Ints sums[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            sums[channel] = BEGIN(row) >= step
                                ? (Ints)(1 << (bits - 1))
                                : CARRIED(strip, target.y % CARRIED_ROWS, pass, channel);
        }
        UNROLLED(quad, QUADS) {
            if (has_quad(row, step + quad)) {
                add_rows(strip, pass, quad, quads[quad], sums);
            }
        }
        if (END(row) > step + QUADS) {
            UNROLLED(channel, CHANNELS) {
                CARRIED(strip, target.y % CARRIED_ROWS, pass, channel) = sums[channel];
            }
        } else {
            const int x = strip->left + pass * LANES;
            const Ints index = x + lane_numbers() - picture->source.across.start;
            Floats values[CHANNELS];
            finish_sums(picture, sums, bits, levels, values);
            pad_where(index < 0 || index >= picture->source.across.to, values, output);
            deliver(values, output, target, x);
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

INLINE Span span_of_row(const Picture* picture, int y) {
    return picture->source.rows_first ? (Span)(y / 4, y / 4 + 1, 0, 0)
                                      : ((__global const Span*)picture->rows)[y];
}

KERNEL void resize_fixed(PICTURE_PARAMETERS, __global const float* restrict levels, int band,
                         __global Stored* restrict out, ulong out_offset, Output output) {
    DECLARE_STRIP(strip);

    const uint index = group_index(2);
    const Picture picture = PICTURE_AT(index);
    const Axis down = picture.source.down;
    __global const int4* weights = (__global const int4*)tables;
    const Target first = first_row(out + out_offset, &output, &picture.source, index);
    open_strip(&strip, &picture, output.width);

    const int band_top = group_index(1) * band;
    const int band_end = min(band_top + band, (int)output.height);
    const int top = clamp(down.start, band_top, band_end);
    const int bottom = clamp(min(down.start + down.to, down.extent), top, band_end);
    pad_rows(&strip, &output, first, band_top, top);
    pad_rows(&strip, &output, first, bottom, band_end);

    // When it enlarges, a step may leave more rows unfinished than can be carried, so the walk
    // starts again for every few.
    const int leg = down.to > down.from && !picture.source.rows_first ? CARRIED_ROWS : band;
    int leg_end = top;
    int step = 0;
    for (int unfinished = top; unfinished < bottom; step += QUADS) {
        if (unfinished == leg_end) {
            leg_end = min(leg_end + leg, bottom);
            step = 0;
        }
        step = max(step, BEGIN(span_of_row(&picture, unfinished)));
        filter_step(&strip, &picture, weights, step);
        for (int y = unfinished; y < leg_end; ++y) {
            const Span row = span_of_row(&picture, y);
            if (BEGIN(row) >= step + QUADS) {
                break;
            }
            add_step(&strip, &picture, weights, levels, row, step, &output,
                     rows_down(first, &output, y));
            unfinished += END(row) <= step + QUADS;
        }
    }
}
