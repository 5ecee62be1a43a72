// What all forms of resize_fixed.cl know of pixels.
//
// WEIGHS_BY_ALPHA  colours are multiplied by the last channel while they are resampled

#include "imaging/resize_finish.cl"
#include "imaging/resize_source.cl"

// No more output rows than this have taps on both sides of a source row, unless the picture grows.
#define CARRIED_ROWS 8

INLINE bool has_quad(Span span, int quad) {
    return quad >= BEGIN(span) && quad < END(span);
}

// A quad's taps of no weight may lie outside the picture, and a step's rows outside the output.
INLINE int nearest_row(const Picture* picture, int y) {
    return clamp(y, picture->source.first_row, picture->source.end_row - 1);
}

INLINE Span span_of_output_row(const Picture* picture, int y) {
    return ((__global const Span*)picture->rows)[min(y, picture->source.down.extent - 1)];
}

// Pillow leaves a picture alone if its size stays.
INLINE bool weighs_by_alpha(const Source* source) {
    return WEIGHS_BY_ALPHA &&
           (source->across.from != source->across.to || source->down.from != source->down.to);
}

INLINE void load_weighted_pixels(const Picture* picture, Ints x, int y, Ints pixel[CHANNELS]) {
    load_pixels(picture, min(x, (Ints)(picture->source.across.from - 1)), (Ints)(y), pixel);
    if (weighs_by_alpha(&picture->source)) {
        UNROLLED(channel, CHANNELS - 1) {
            const Ints product = pixel[channel] * pixel[CHANNELS - 1] + 128;
            pixel[channel] = (product + (product >> 8)) >> 8;
        }
    }
}

INLINE void divide_by_alpha(const Picture* picture, Ints pixel[CHANNELS]) {
    if (weighs_by_alpha(&picture->source)) {
        const Ints alpha = pixel[CHANNELS - 1] == 0 ? (Ints)(255) : pixel[CHANNELS - 1];
        UNROLLED(channel, CHANNELS - 1) {
            pixel[channel] = min(255 * pixel[channel] / alpha, (Ints)(255));
        }
    }
}

// Finishes the pixels from column `x` on.
INLINE void store_bytes(const Picture* picture, int x, Ints bytes[CHANNELS],
                        __global const float* levels, const Output* output, Target target) {
    divide_by_alpha(picture, bytes);
    Floats values[CHANNELS];
    UNROLLED(channel, CHANNELS) {
        SPLIT(Ints, int) level = {bytes[channel]};
        SPLIT(Floats, float) value;
        UNROLLED(lane, LANES) {
            value.lane[lane] = LOAD_LANE(float, levels + 256 * channel + (uint)level.lane[lane]);
        }
        values[channel] = value.all;
    }
    const Ints index = x + lane_numbers() - picture->source.across.start;
    pad_where(index < 0 || index >= picture->source.across.to, values, output);
    deliver(values, output, target, x);
}

#if PLAIN && !WEIGHS_BY_ALPHA && defined(__ENDIAN_LITTLE__)
#define LOADS_WORDS 1
#else
#define LOADS_WORDS 0
#endif
