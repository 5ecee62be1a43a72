// Bilinear warps of one frame. A work-item makes LANES pixels in each of ROWS rows.
//
// REPEATS  outside the frame lies its edge, and not 0

#include "imaging/resize_finish.cl"
#include "imaging/resize_source.cl"

// The two taps along one axis, clamped to the frame, and their weights.
INLINE void find_taps(Floats position, int side, Ints taps[2], Floats weights[2]) {
    // This also takes the NaN of a point at infinity outside.
    const Floats near = fmin(fmax(position, -1.0f), (float)side);
    const Floats first = floor(near);
    UNROLLED(tap, 2) {
        const Ints wanted = TO_INTS(first) + tap;
        const Floats weight = tap == 0 ? 1.0f - (near - first) : near - first;
        taps[tap] = clamp(wanted, (Ints)(0), (Ints)(side - 1));
        weights[tap] = REPEATS ? weight : wanted == taps[tap] ? weight : (Floats)(0.0f);
    }
}

// Each of `maps` is 9 floats, and leads from the result to the frame.
KERNEL void resize_warp(__global const SAMPLE* restrict input, ulong input_offset, Source source,
                        Decoding decoding, __global const float* restrict maps,
                        __global Stored* restrict out, ulong out_offset, Output output) {
    const uint x = (uint)get_global_id(0) * LANES;
    const uint top = (uint)get_global_id(1) * ROWS;
    const uint index = (uint)get_global_id(2);
    if (x >= output.width) {
        return;
    }
    Picture picture;
    picture.samples = input + input_offset;
    picture.source = source;
    picture.decoding = decoding;
    __global const float* map = maps + 9 * index;
    const Target target = first_row(out + out_offset, &output, &source, index);
    const Floats across = TO_FLOATS((int)x + lane_numbers());

    for (uint y = top; y < min(top + ROWS, output.height); ++y) {
        Floats point[3];
        UNROLLED(row, 3) {
            point[row] = fma(across, (Floats)(map[3 * row]),
                             (Floats)(fma((float)y, map[3 * row + 1], map[3 * row + 2])));
        }
        const Floats inverse = 1.0f / point[2];
        Ints columns[2], rows[2];
        Floats column_weights[2], row_weights[2];
        find_taps(divide(point[0], point[2], inverse), source.across.from, columns, column_weights);
        find_taps(divide(point[1], point[2], inverse), source.down.from, rows, row_weights);

        Floats values[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            values[channel] = 0.0f;
        }
        UNROLLED(tap, 4) {
            Values pixel[CHANNELS];
            load_pixels(&picture, columns[tap % 2], rows[tap / 2], pixel);
            const Floats weight = column_weights[tap % 2] * row_weights[tap / 2];
            UNROLLED(channel, CHANNELS) {
                // A tap of no weight must not spread NaN or infinity.
                const Floats sum = fma(TO_FLOATS(pixel[channel]), weight, values[channel]);
                values[channel] = SAMPLE_BYTES < 4 ? sum : weight != 0.0f ? sum : values[channel];
            }
        }
        normalise(values, &output);
        deliver(values, &output, rows_down(target, &output, y), x);
    }
}
