// Fetching the two taps of LANES output pixels from a source row. It has two steps, so that a
// work-item can have the loads of all its rows in flight at once, in few registers.
// The includer defines METHOD and Samples, the type in which it blends.

#include "imaging/resize_source.cl"
#include "imaging/resize_words.cl"

#define PIXEL_BYTES (CHANNELS * SAMPLE_BYTES)

#if PLAIN && (LANES > 1 || (PIXEL_BYTES <= 4 && CHANNELS > 1)) && defined(__ENDIAN_LITTLE__)

// The words from the first tap on hold all channels of both taps.
#define TAP_WORDS ((2 * PIXEL_BYTES + 3) / 4)
#define TAP_BYTES (METHOD == NEAREST ? PIXEL_BYTES : 2 * PIXEL_BYTES)
#define FETCH_OVERRUNS 1
// A column times this is what fetch_taps takes for it.
#define COLUMN_STEP CHANNELS

typedef struct {
    Uints words[TAP_WORDS];
} Taps;

// May read a pixel and three bytes past the taps.
INLINE void fetch_taps(Taps* taps, const Picture* picture, int y, const int first[LANES],
                       const int second[LANES]) {
    // A GPU's work-item keeps its column, so that goes into the address first.
    __global const SAMPLE* row = LANES == 1 ? summed(picture->samples + (uint)first[0]) +
                                                  (ulong)(uint)y * picture->source.row_step
                                            : row_of(picture, y);
    UNROLLED(word, TAP_WORDS) {
        taps->words[word] = 0;
    }
#if LANES == 1
    load_words(row, TAP_BYTES, taps->words);
#elif LANES == 8 && TAP_BYTES > 4 && TAP_BYTES <= 8
    // Half as many loads, in an order that no word has to cross the middle of a vector.
#define PAIR(lane) LOAD_LANE(ulong, row + (uint)first[lane])
    const uint8 a = as_uint8((ulong4)(PAIR(0), PAIR(1), PAIR(4), PAIR(5)));
    const uint8 b = as_uint8((ulong4)(PAIR(2), PAIR(3), PAIR(6), PAIR(7)));
    taps->words[0] = (uint8)(a.s02, b.s02, a.s46, b.s46);
    taps->words[1] = (uint8)(a.s13, b.s13, a.s57, b.s57);
#else
    UNROLLED(word, (TAP_BYTES + 3) / 4) {
        SPLIT(Uints, uint) gathered;
        UNROLLED(lane, LANES) {
            gathered.lane[lane] =
                LOAD_LANE(uint, row + (uint)first[lane] + word * 4 / SAMPLE_BYTES);
        }
        taps->words[word] = gathered.all;
    }
#endif
}

INLINE void fetch_taps_exactly(Taps* taps, const Picture* picture, int y, const int first[LANES],
                               const int second[LANES]) {
    __global const SAMPLE* row = row_of(picture, y);
    uint lanes[TAP_WORDS][LANES] = {{0}};
#pragma nounroll
    for (int lane = 0; lane < LANES; ++lane) {
        __global const uchar* left = (__global const uchar*)(row + first[lane]);
        __global const uchar* right = (__global const uchar*)(row + second[lane]);
        UNROLLED(byte, 2 * PIXEL_BYTES) {
            const uint value = byte < PIXEL_BYTES ? left[byte] : right[byte - PIXEL_BYTES];
            lanes[byte / 4][lane] |= value << byte % 4 * 8;
        }
    }
    UNROLLED(word, TAP_WORDS) {
        taps->words[word] = LOAD_LANES(lanes[word]);
    }
}

INLINE Samples unpack(const Taps* taps, int sample) {
    const int bit = sample * SAMPLE_BITS;
    const Uints word = taps->words[bit / 32];
#if SAMPLE_BYTES == 4
    return AS_FLOATS(word);
#else
    return TO_SAMPLES(AS_INTS(sample_in(word, bit % 32 / SAMPLE_BITS)));
#endif
}

INLINE Samples first_tap(const Taps* taps, int channel) {
    return unpack(taps, channel);
}

// At an edge the first tap counts twice, except with OpenCV's weights, which ignore the second.
INLINE Samples second_tap(const Taps* taps, int channel, Ints has_second) {
    const Samples next = unpack(taps, CHANNELS + channel);
    return METHOD == LINEAR_OPENCV ? next : has_second != 0 ? next : unpack(taps, channel);
}

#elif IS_VIDEO && METHOD == LINEAR_OPENCV && LANES == 1 && TARGET_PTX >= 72

// One instruction clamps both taps of a channel into a word, and one more blends them.
#define TAPS_ARE_PAIRED

typedef struct {
    uint pairs[CHANNELS];
} Taps;

INLINE void fetch_taps(Taps* taps, const Picture* picture, int y, const int first[LANES],
                       const int second[LANES]) {
    int left[CHANNELS], right[CHANNELS];
    // At the edge the second tap has no weight, and the chroma lies behind the last row.
    const uint row_step = picture->source.row_step;
    colours_of(picture, gather(picture->samples, row_step, y, first[0], 0), first[0], y, left);
    colours_of(picture, gather(picture->samples, row_step, y, first[0], 1), second[0], y, right);
    UNROLLED(channel, CHANNELS) {
        uint pair;
        __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;"
                : "=r"(pair)
                : "r"(right[channel] >> 20), "r"(left[channel] >> 20));
        taps->pairs[channel] = pair;
    }
}

#define COLUMN_STEP 1
#define FETCH_OVERRUNS 0
#define fetch_taps_exactly fetch_taps

#else

// Other pixels are loaded a sample at a time.
typedef struct {
    Samples first[CHANNELS];
    Samples second[CHANNELS];
} Taps;

INLINE void fetch_taps(Taps* taps, const Picture* picture, int y, const int first[LANES],
                       const int second[LANES]) {
    Values left[CHANNELS], right[CHANNELS];
    load_pixels(picture, LOAD_LANES(first), (Ints)(y), left);
    load_pixels(picture, LOAD_LANES(second), (Ints)(y), right);
    UNROLLED(channel, CHANNELS) {
        taps->first[channel] = TO_SAMPLES(left[channel]);
        taps->second[channel] = TO_SAMPLES(right[channel]);
    }
}

#define COLUMN_STEP 1
#define FETCH_OVERRUNS 0
#define fetch_taps_exactly fetch_taps

INLINE Samples first_tap(const Taps* taps, int channel) {
    return taps->first[channel];
}

INLINE Samples second_tap(const Taps* taps, int channel, Ints has_second) {
    return taps->second[channel];
}

#endif
