// Reads one angle's window for a row of PIXELS_X pixels, and adds it to their sums.

#include "common/fraction.cl"
#include "common/shuffle.cl"
#include "sinogram/view_windows.cl"

#define ACROSS(name) CAT(name, PIXELS_X)

// A value for each pixel in a row of a block.
typedef SPLIT(ACROSS(float), float) Across;

typedef union {
    Floats pixel[PLANES][PIXELS_X];
    ACROSS(float) all[PLANES];
} RowSums;

// The columns to the left of a row's pixels, counted from an origin, and how far past them the
// pixels fall.
typedef struct {
    SPLIT(ACROSS(uint), uint) places;
    Across shares;
} Taps;

INLINE Taps taps_at(Across positions, int origin) {
    Taps taps;
#if GROUP_X == 1
    const ACROSS(int) columns = ACROSS(convert_int)(positions.all);
    taps.places.all = ACROSS(as_uint)(columns - origin);
    taps.shares.all = positions.all - ACROSS(convert_float)(columns);
#else
    UNROLLED(i, PIXELS_X) {
        taps.shares.lane[i] = split_fraction(positions.lane[i], origin, &taps.places.lane[i]);
    }
#endif
    return taps;
}

INLINE Floats interpolate(__local const Column* window, uint place, float share) {
    // In 32 bits, for the sake of split_fraction.
    __local const Column* pair =
        (__local const Column*)((__local const uchar*)window + place * (uint)sizeof(Column));
#if KEEPS_STEPS
    return fma(share, pair->y, pair->x);
#else
    return fma((Floats)share, pair[1] - pair[0], pair[0]);
#endif
}

// As unsigned integers, negative floats lie above all others.
INLINE ACROSS(int) on_detector(Across positions, int width) {
    return ACROSS(as_uint)(positions.all) <= as_uint((float)(width - 1));
}

// Adds one angle to a row of a block, whose pixels fall on these positions of the detector. Only
// `near_edge` can one miss it.
INLINE void add_pixel_by_pixel(RowSums* sums, __local const Column windows[PLANES][WINDOW],
                               View view, Across positions, bool near_edge, int width) {
    const SPLIT(ACROSS(int), int) hits = {on_detector(positions, width)};
    const Taps taps = taps_at(positions, view.first_column);
    UNROLLED(i, PIXELS_X) {
        UNROLLED(plane, PLANES) {
            const Floats value =
                interpolate(windows[plane], taps.places.lane[i], taps.shares.lane[i]);
            if (!near_edge || hits.lane[i]) {
                sums->pixel[plane][i] += value;
            }
        }
    }
}

#if PIXELS_IN_LANES
// The same where all fall within the eight columns from `least` on.
INLINE void add_side_by_side(RowSums* sums, __local const float windows[PLANES][WINDOW], View view,
                             Across positions, int least, bool near_edge, int width) {
    const Taps taps = taps_at(positions, least);
    const int8 places = as_int8(taps.places.all);
    UNROLLED(plane, PLANES) {
        __local const float* run = windows[plane] + (least - view.first_column);
        const float8 left = shuffle_eight(UNALIGNED_LOCAL(float8, run), places);
        const float8 right = shuffle_eight(UNALIGNED_LOCAL(float8, run + 1), places);
        const float8 value = fma(taps.shares.all, right - left, left);
        sums->all[plane] +=
            near_edge ? as_float8(as_int8(value) & on_detector(positions, width)) : value;
    }
}
#endif
