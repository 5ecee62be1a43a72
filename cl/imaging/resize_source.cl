// Reads a picture's pixels, in whatever form they are stored.
//
// SAMPLE, SAMPLE_BYTES  the source's element type
// FORMAT                PACKED, PLANES, NV12 or I420
// CHANNELS              of a pixel once it is read
// FLATTENS              one more is stored: alpha, by which the pixel is laid on a background

#include "common/lanes.cl"
#include "imaging/resize_layout.cl"

#pragma OPENCL FP_CONTRACT OFF

// As in src/imaging/resize_frame.hpp.
#define PACKED 0
#define PLANES 1
#define NV12 2
#define I420 3

// The pixels lie in memory as they are resampled, so a kernel may load many at once.
#define PLAIN (FORMAT == PACKED && !FLATTENS)

// As in src/imaging/resize_steps.hpp.
typedef struct {
    int black;
    int luma;
    int red_v;
    int green_u;
    int green_v;
    int blue_u;
    float background[4];
    float nodata;
} Decoding;

// One picture and its tables.
typedef struct {
    __global const SAMPLE* samples;
    Source source;
    Decoding decoding;
    __global const int* columns;
    __global const int* rows;
} Picture;

#if SAMPLE_BYTES == 4
typedef Floats Values;
typedef float Value;
#else
typedef Ints Values;
typedef int Value;
#endif

INLINE Values gather(__global const SAMPLE* samples, uint row_step, Ints rows, Ints places) {
    SPLIT(Ints, int) row = {rows}, place = {places};
    SPLIT(Values, Value) gathered;
    UNROLLED(lane, LANES) {
        gathered.lane[lane] =
            (samples + (ulong)(uint)row.lane[lane] * row_step)[(uint)place.lane[lane]];
    }
    return gathered.all;
}

INLINE Values flattened(Values colour, Values alpha, float background) {
#if SAMPLE_BYTES == 4
    return colour * alpha + background * (1.0f - alpha);
#else
    const uint white = (1 << 8 * SAMPLE_BYTES) - 1;
    const Uints cover = AS_UINTS(alpha);
    return AS_INTS((AS_UINTS(colour) * cover + (uint)background * (white - cover) + white / 2) /
                   white);
#endif
}

// The pixel at (x, y) of each lane.
INLINE void load_pixels(const Picture* picture, Ints x, Ints y, Values pixel[CHANNELS]) {
    const Source* source = &picture->source;
    const Decoding* decoding = &picture->decoding;
#if FORMAT == NV12 || FORMAT == I420
    __global const SAMPLE* chroma = picture->samples + source->chroma_offset;
    const uint step = FORMAT == NV12 ? source->row_step : source->row_step / 2;
    const Ints row = (y + source->odd_y) >> 1;
    const Ints place = FORMAT == NV12 ? (x + source->odd_x) & -2 : (x + source->odd_x) >> 1;
    const Ints u = gather(chroma, step, row, place) - 128;
    const Ints v =
        gather(chroma + (FORMAT == NV12 ? 1 : source->plane_step), step, row, place) - 128;
    const Ints above_black = gather(picture->samples, source->row_step, y, x) - decoding->black;
    const Ints luma = max(above_black, (Ints)(0)) * decoding->luma + (1 << 19);
    pixel[0] = luma + decoding->red_v * v;
    pixel[1] = luma - decoding->green_u * u - decoding->green_v * v;
    pixel[2] = luma + decoding->blue_u * u;
    UNROLLED(channel, 3) {
        pixel[channel] = clamp(pixel[channel] >> 20, (Ints)(0), (Ints)(255));
    }
#else
    Values stored[CHANNELS + FLATTENS];
    UNROLLED(channel, CHANNELS + FLATTENS) {
        stored[channel] =
            gather(picture->samples + channel * (FORMAT == PLANES ? source->plane_step : 1),
                   source->row_step, y, x * (FORMAT == PLANES ? 1 : CHANNELS + FLATTENS));
    }
    UNROLLED(channel, CHANNELS) {
        pixel[channel] = FLATTENS ? flattened(stored[channel], stored[CHANNELS + FLATTENS - 1],
                                              decoding->background[channel])
                                  : stored[channel];
    }
#endif
}

// The parameters that say where a launch's pictures and their tables are, and the picture at
// `index`.
#define PICTURE_PARAMETERS                                                                         \
    __global const SAMPLE *restrict input, ulong input_offset, ulong input_step,                   \
        Decoding decoding, __global const int *restrict tables, uint table_step,                   \
        uint first_row_word
#define PICTURE_AT(index)                                                                          \
    picture_of(input + (input_offset + (index)*input_step), decoding, tables + (index)*table_step, \
               first_row_word)

INLINE Picture picture_of(__global const SAMPLE* input, Decoding decoding,
                          __global const int* table, uint first_row_word) {
    Picture picture;
    picture.source = *(__global const Source*)table;
    picture.samples = input + picture.source.offset;
    picture.decoding = decoding;
    picture.columns = table + SOURCE_WORDS;
    picture.rows = table + first_row_word;
    return picture;
}

INLINE __global const SAMPLE* row_of(const Picture* picture, uint y) {
    return picture->samples + (ulong)y * picture->source.row_step;
}
