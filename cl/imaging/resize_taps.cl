// Fetching the two taps of LANES output pixels from a source row. It has two steps, so that a
// work-item can have the loads of all its rows in flight at once, in few registers.
// The includer defines METHOD and Samples, the type in which it blends.

#include "common/lanes.cl"
#include "imaging/resize_words.cl"

#define PIXEL_BYTES (CHANNELS * SAMPLE_BYTES)

#if PIXEL_BYTES <= 4 && (LANES > 1 || CHANNELS > 1) && defined(__ENDIAN_LITTLE__)

// Small pixels: the eight bytes from the first tap on hold all channels of both taps.
typedef struct {
    Uints low;
    Uints high;
} Taps;

#define FETCH_OVERRUNS 1
#define TAP_BYTES (METHOD == NEAREST ? PIXEL_BYTES : 2 * PIXEL_BYTES)

INLINE Taps split_windows(const ulong windows[LANES]) {
    const LanePairs words = AS_LANE_PAIRS(LOAD_LANES(windows));
    const Taps taps = {AS_UINTS(words.even), AS_UINTS(words.odd)};
    return taps;
}

// May read up to seven bytes past the taps.
INLINE Taps fetch_taps(__global const SAMPLE* row, const int first[LANES],
                       const int second[LANES]) {
#if LANES == 1
    uint words[2] = {0, 0};
    load_words(row + (uint)first[0], TAP_BYTES, words);
    const Taps taps = {words[0], words[1]};
    return taps;
#else
    ulong windows[LANES];
    UNROLLED(lane, LANES) {
        windows[lane] = UNALIGNED(ulong, row + (uint)first[lane]);
    }
    return split_windows(windows);
#endif
}

INLINE Taps fetch_taps_exactly(__global const SAMPLE* row, const int first[LANES],
                               const int second[LANES]) {
    ulong windows[LANES];
#pragma nounroll
    for (int lane = 0; lane < LANES; ++lane) {
        __global const uchar* left = (__global const uchar*)(row + first[lane]);
        __global const uchar* right = (__global const uchar*)(row + second[lane]);
        ulong window = 0;
        UNROLLED(byte, PIXEL_BYTES) {
            window |= (ulong)left[byte] << 8 * byte;
            window |= (ulong)right[byte] << 8 * (PIXEL_BYTES + byte);
        }
        windows[lane] = window;
    }
    return split_windows(windows);
}

INLINE Samples unpack(const Taps* taps, int sample) {
    const int bit = sample * SAMPLE_BITS;
    const Uints word = bit < 32 ? taps->low : taps->high;
#if SAMPLE_BYTES == 4
    return AS_FLOATS(word);
#else
    return TO_SAMPLES(AS_INTS(word >> bit % 32) & ((1 << SAMPLE_BITS) - 1));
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

#else

// Other pixels are loaded a sample at a time.
typedef struct {
    Samples first[CHANNELS];
    Samples second[CHANNELS];
} Taps;

INLINE Samples gather(__global const SAMPLE* row, const int offsets[LANES]) {
    SAMPLE lanes[LANES];
    UNROLLED(lane, LANES) {
        lanes[lane] = row[(uint)offsets[lane]];
    }
    return TO_SAMPLES(LOAD_LANES(lanes));
}

INLINE Taps fetch_taps(__global const SAMPLE* row, const int first[LANES],
                       const int second[LANES]) {
    Taps taps;
    UNROLLED(channel, CHANNELS) {
        taps.first[channel] = gather(row + channel, first);
        taps.second[channel] = gather(row + channel, second);
    }
    return taps;
}

#define FETCH_OVERRUNS 0
#define fetch_taps_exactly fetch_taps

INLINE Samples first_tap(const Taps* taps, int channel) {
    return taps->first[channel];
}

INLINE Samples second_tap(const Taps* taps, int channel, Ints has_second) {
    return taps->second[channel];
}

#endif
