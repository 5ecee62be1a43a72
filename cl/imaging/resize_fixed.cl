// Resampling as Pillow and torchvision do it: integer weights, and 8 bits after each of two passes.
// A strip of columns walks down a band of the output, a step of source rows at a time. It filters
// the step across, and then down.
//
// DEPTH  if not 0, both passes are products of small matrices

#include "imaging/resize_fixed_pixels.cl"
#include "imaging/resize_fixed_quads.cl"

// Either defines Strip and walk.
#if DEPTH
#include "imaging/resize_fixed_tiles.cl"
#else
#include "imaging/resize_fixed_walk.cl"
#endif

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

// `levels` holds what each value of each channel becomes when it is normalised.
CAPPED_KERNEL void resize_fixed(PICTURE_PARAMETERS, __global const float* restrict levels,
                                int columns, int band, __global Stored* restrict out,
                                ulong out_offset, Output output) {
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
    walk(&strip, &picture, weights, levels, &output, first, top, bottom);
}
