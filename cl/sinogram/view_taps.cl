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

// The columns to the left of a row's pixels, counted from an origin, and the weights of those
// and of the next.
typedef struct {
    SPLIT(ACROSS(uint), uint) places;
    Across left;
    Across right;
} Taps;

INLINE Taps taps_at(Across positions, int origin, View view) {
    Taps taps;
#if GROUP_X == 1
    const ACROSS(int) columns = ACROSS(convert_int)(positions.all);
    taps.places.all = ACROSS(as_uint)(columns - origin);
    taps.right.all = positions.all - ACROSS(convert_float)(columns);
#else
    UNROLLED(i, PIXELS_X) {
        taps.right.lane[i] = split_fraction(positions.lane[i], origin, &taps.places.lane[i]);
    }
#endif
    taps.left.all = 1.0f - taps.right.all;
#if ADJOINT
    const ACROSS(float) slope = -view.sharpness;
    const ACROSS(float) left = fma(taps.right.all, slope, (ACROSS(float))1.0f);
    const ACROSS(float) right = fma(taps.left.all, slope, (ACROSS(float))1.0f);
    taps.left.all = max(left, 0.0f);
    taps.right.all = max(right, 0.0f);
#endif
    return taps;
}

// A sum with one more angle's pair of columns. Linear interpolation needs only the right one's
// weight.
#if ADJOINT
#define WITH_PAIR(sum, a, b, left, right) fma(right, b, fma(left, a, sum))
#else
#define WITH_PAIR(sum, a, b, left, right) ((sum) + fma(right, (b) - (a), a))
#endif

// In 32 bits, for the sake of split_fraction.
INLINE __local const Floats* columns_from(__local const Floats* window, uint place) {
    return (__local const Floats*)((__local const uchar*)window + place * (uint)sizeof(Floats));
}

// As unsigned integers, negative floats lie above all others.
INLINE ACROSS(int) on_detector(Across positions, int width) {
    return ACROSS(as_uint)(positions.all) <= as_uint((float)(width - 1));
}

// Adds one angle to a row of a block, whose pixels fall on these positions of the detector. Only
// `near_edge` can one miss it.
INLINE void add_pixel_by_pixel(RowSums* sums, __local const Floats windows[PLANES][WINDOW],
                               View view, Across positions, bool near_edge, int width) {
    const SPLIT(ACROSS(int), int) hits = {on_detector(positions, width)};
    const Taps taps = taps_at(positions, view.first_column, view);
    UNROLLED(i, PIXELS_X) {
        UNROLLED(plane, PLANES) {
            __local const Floats* pair = columns_from(windows[plane], taps.places.lane[i]);
            const Floats sum = WITH_PAIR(sums->pixel[plane][i], pair[0], pair[1],
                                         (Floats)taps.left.lane[i], (Floats)taps.right.lane[i]);
            if (!near_edge || hits.lane[i]) {
                sums->pixel[plane][i] = sum;
            }
        }
    }
}

#if PIXELS_IN_LANES
// The same where all fall within the eight columns from `least` on.
INLINE void add_side_by_side(RowSums* sums, __local const float windows[PLANES][WINDOW], View view,
                             Across positions, int least, bool near_edge, int width) {
    const Taps taps = taps_at(positions, least, view);
    const int8 places = as_int8(taps.places.all);
    UNROLLED(plane, PLANES) {
        __local const float* run = windows[plane] + (least - view.first_column);
        const float8 left = shuffle_eight(UNALIGNED_LOCAL(float8, run), places);
        const float8 right = shuffle_eight(UNALIGNED_LOCAL(float8, run + 1), places);
        const float8 sum = WITH_PAIR(sums->all[plane], left, right, taps.left.all, taps.right.all);
        sums->all[plane] =
            near_edge ? select(sums->all[plane], sum, on_detector(positions, width)) : sum;
    }
}
#endif
