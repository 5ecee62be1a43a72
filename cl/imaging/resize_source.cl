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
#define IS_VIDEO (FORMAT == NV12 || FORMAT == I420)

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
    int offsets[3];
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

// Drops the bits of the fraction, and clamps.
INLINE Ints to_byte(Ints sum, int bits) {
#if TARGET_PTX >= 72 && LANES == 1
    int byte;
    __asm__("cvt.pack.sat.u8.s32.b32 %0, 0, %1, 0;" : "=r"(byte) : "r"(sum >> bits));
    return byte;
#else
    return clamp(sum >> bits, (Ints)(0), (Ints)(255));
#endif
}

// Else NVIDIA's compiler takes the sum apart, and adds the buffer's address anew for every load.
INLINE __global const SAMPLE* summed(__global const SAMPLE* address) {
#if TARGET_PTX
    __asm__("" : "+l"(address));
#endif
    return address;
}

// For each lane, the sample that lies `next` after that place of that row.
INLINE Values gather(__global const SAMPLE* samples, uint row_step, Ints rows, Ints places,
                     long next) {
    SPLIT(Ints, int) row = {rows}, place = {places};
    SPLIT(Values, Value) gathered;
    UNROLLED(lane, LANES) {
        const ulong down = (ulong)(uint)row.lane[lane] * row_step;
        const uint across = place.lane[lane];
        // A GPU's work-item keeps its column, and a CPU's its row.
        gathered.lane[lane] = LANES == 1 ? summed(samples + across)[down + next]
                                         : (samples + down)[across + (ulong)next];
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

#if IS_VIDEO
// Red, green and blue with 20 bits of fraction, and not yet clamped.
INLINE void colours_of(const Picture* picture, Ints luma, Ints x, Ints y, Ints pixel[3]) {
    const Source* source = &picture->source;
    const Decoding* decoding = &picture->decoding;
    __global const SAMPLE* chroma = picture->samples + source->chroma_offset;
    const uint step = FORMAT == NV12 ? source->row_step : source->row_step / 2;
    const Ints row = (y + source->odd_y) >> 1;
    const Ints place = FORMAT == NV12 ? (x + source->odd_x) & -2 : (x + source->odd_x) >> 1;
    const Ints u = gather(chroma, step, row, place, 0);
    const Ints v = gather(chroma, step, row, place, FORMAT == NV12 ? 1 : source->plane_step);
    const Ints scaled = max(luma, (Ints)(decoding->black)) * decoding->luma;
    pixel[0] = scaled + (decoding->red_v * v + decoding->offsets[0]);
    pixel[1] = scaled + (decoding->green_u * u + (decoding->green_v * v + decoding->offsets[1]));
    pixel[2] = scaled + (decoding->blue_u * u + decoding->offsets[2]);
}
#endif

// The pixel at (x, y) of each lane.
INLINE void load_pixels(const Picture* picture, Ints x, Ints y, Values pixel[CHANNELS]) {
#if IS_VIDEO
    colours_of(picture, gather(picture->samples, picture->source.row_step, y, x, 0), x, y, pixel);
    UNROLLED(channel, 3) {
        pixel[channel] = to_byte(pixel[channel], 20);
    }
#else
    const Source* source = &picture->source;
    const Decoding* decoding = &picture->decoding;
    Values stored[CHANNELS + FLATTENS];
    UNROLLED(channel, CHANNELS + FLATTENS) {
        stored[channel] = gather(picture->samples, source->row_step, y,
                                 x * (FORMAT == PLANES ? 1 : CHANNELS + FLATTENS),
                                 channel * (FORMAT == PLANES ? source->plane_step : 1));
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
