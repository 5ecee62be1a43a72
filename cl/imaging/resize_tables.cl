// Works out the taps and weights of each output column and row, in doubles as the libraries that we
// match do. A work-group takes one axis of one picture.

#include "common/real.cl"
#include "imaging/resize_layout.cl"

INLINE Real ratio_of(int dividend, int divisor) {
    return real_divide(real_from_int(dividend), real_from_int(divisor));
}

INLINE Real centre_of(int index, Real step) {
    return real_multiply(real_add(real_from_int(index), REAL_HALF), step);
}

// The first of two taps, which may lie outside, and the share of the second.
static int first_of_two(int method, const Axis* axis, int index, float* fraction) {
    const bool like_opencv = method != LINEAR && method != LINEAR_SPANS;
    const Real step = like_opencv ? real_divide(REAL_ONE, ratio_of(axis->to, axis->from))
                                  : ratio_of(axis->from, axis->to);
    if (method == NEAREST || method == NEAREST_SPANS) {
        *fraction = 0.0f;
        return min(real_truncate(real_multiply(real_from_int(index), step)), axis->from - 1);
    }
    const float position = real_to_float(real_subtract(centre_of(index, step), REAL_HALF));
    *fraction = position - floor(position);
    return (int)floor(position);
}

INLINE int2 two_taps(int method, const Axis* axis, bool across, int safe, int index) {
    float fraction;
    const int tap = first_of_two(method, axis, index, &fraction);
    const bool inside = tap >= 0 && tap < axis->from - 1;
    const int first = clamp(tap, 0, axis->from - 1);
    const int second = inside && method != NEAREST;
    const int flagged = first << FLAG_BITS | second | (first + second >= safe ? NEAR_THE_END : 0);
    if (method != LINEAR_OPENCV) {
        return (int2)(flagged, as_int(fraction));
    }
    fraction = across && !inside ? 0.0f : fraction;
    return (int2)(flagged, convert_int_rte((1.0f - fraction) * 2048.0f) |
                               convert_int_rte(fraction * 2048.0f) << 16);
}

// Taps come in order. With a `step` their weights lie in quads so far apart, filled up with 0.
INLINE void put_weight(__global float* weights, uint step, int first, int tap, float weight) {
    if (step == 0) {
        weights[tap - first] = weight;
        return;
    }
    __global float* quad = weights + 4 * (tap / 4 - first / 4) * step;
    if (tap == first || tap % 4 == 0) {
        quad[0] = quad[1] = quad[2] = quad[3] = 0.0f;
    }
    quad[tap % 4] = weight;
}

INLINE int2 write_short_span(int method, const Axis* axis, int index, __global float* weights,
                             uint step) {
    float fraction;
    const int tap = first_of_two(method, axis, index, &fraction);
    const bool two = tap >= 0 && tap < axis->from - 1 && fraction != 0.0f;
    const int first = clamp(tap, 0, axis->from - 1);
    put_weight(weights, step, first, first, two ? 1.0f - fraction : 1.0f);
    if (two) {
        put_weight(weights, step, first, first + 1, fraction);
    }
    return (int2)(first, first + 1 + two);
}

// Box weights are whole numbers, which keeps the sums of integers exact and their ties true. They
// are divided by a power of two so that sums of large floats stay finite.
INLINE int2 write_box(const Axis* axis, int index, __global float* weights, uint step) {
    uint common = axis->from;
    for (uint other = axis->to; other != 0;) {
        const uint rest = common % other;
        common = other;
        other = rest;
    }
    const long box = (uint)axis->from / common;
    const long pixel = (uint)axis->to / common;
    const float unit = as_float((95 + clz((uint)box - 1)) << 23);
    const int2 taps = (int2)(index * box / pixel, ((index + 1) * box + pixel - 1) / pixel);
    for (int tap = taps.x; tap < taps.y; ++tap) {
        const long share =
            min((index + 1) * box, (tap + 1) * pixel) - max(index * box, tap * pixel);
        put_weight(weights, step, taps.x, tap, share * unit);
    }
    return taps;
}

INLINE Real sinc(Real x) {
    const Real angle = real_multiply(x, REAL_PI);
    return real_less(REAL_ZERO, real_abs(x)) ? real_divide(real_sine(angle), angle) : REAL_ONE;
}

// Pillow's filters, with its order of operations.
static Real filter_at(int method, Real x) {
    const Real a = real_abs(x);
    if (method == FIXED_BOX) {
        const bool below = !real_less(real_subtract(REAL_ZERO, REAL_HALF), x);
        return below || real_less(REAL_HALF, x) ? REAL_ZERO : REAL_ONE;
    }
    if (method == FIXED_LANCZOS) {
        const Real three = real_from_int(3);
        return real_less(a, three) ? real_multiply(sinc(x), sinc(real_divide(x, three)))
                                   : REAL_ZERO;
    }
    if (method != FIXED_CUBIC) {
        return real_less(a, REAL_ONE) ? real_subtract(REAL_ONE, a) : REAL_ZERO;
    }
    if (real_less(a, REAL_ONE)) {
        const Real slope =
            real_subtract(real_multiply(centre_of(1, REAL_ONE), a), centre_of(2, REAL_ONE));
        return real_add(real_multiply(real_multiply(slope, a), a), REAL_ONE);
    }
    const Real inner = real_multiply(real_subtract(a, real_from_int(5)), a);
    const Real outer = real_multiply(real_add(inner, real_from_int(8)), a);
    return real_less(a, real_from_int(2))
               ? real_multiply(real_subtract(real_from_int(4), outer), REAL_HALF)
               : REAL_ZERO;
}

// The filter of one output pixel, cut at the picture's edges.
typedef struct {
    Real centre;
    Real narrowing;
    Real sum;
    Real largest;
    int begin;
    int end;
} Window;

INLINE Real height_at(int method, const Window* window, int tap) {
    const Real distance = real_add(real_subtract(real_from_int(tap), window->centre), REAL_HALF);
    return filter_at(method, real_multiply(distance, window->narrowing));
}

static void find_window(Window* window, int method, const Axis* axis, int index) {
    const Real step = ratio_of(axis->from, axis->to);
    const Real spread = axis->from > axis->to ? step : REAL_ONE;
    const Real radius = method == FIXED_BOX ? REAL_HALF : real_from_int(max(method - FIXED_BOX, 1));
    const Real reach = real_multiply(radius, spread);
    window->centre = centre_of(index, step);
    window->narrowing = real_divide(REAL_ONE, spread);
    window->begin =
        max(real_truncate(real_add(real_subtract(window->centre, reach), REAL_HALF)), 0);
    window->end =
        min(real_truncate(real_add(real_add(window->centre, reach), REAL_HALF)), axis->from);
    window->sum = window->largest = REAL_ZERO;
    for (int tap = window->begin; tap < window->end; ++tap) {
        const Real height = height_at(method, window, tap);
        window->sum = real_add(window->sum, height);
        window->largest = real_less(window->largest, height) ? height : window->largest;
    }
    window->sum = real_less(REAL_ZERO, real_abs(window->sum)) ? window->sum : REAL_ONE;
}

INLINE int2 write_triangle(const Axis* axis, int index, __global float* weights, uint step) {
    Window window;
    find_window(&window, ANTIALIAS, axis, index);
    // A last tap of no weight would still spread a NaN.
    const Real last = height_at(ANTIALIAS, &window, window.end - 1);
    const int end = window.end - !real_less(real_power_of_two(-26), last);
    for (int tap = window.begin; tap < end; ++tap) {
        put_weight(weights, step, window.begin, tap,
                   real_to_float(real_divide(height_at(ANTIALIAS, &window, tap), window.sum)));
    }
    return (int2)(window.begin, end);
}

INLINE int2 write_single_tap(int tap, int bits, __global int4* weights) {
    *weights = pack_quad(((int4)(0, 1, 2, 3) == (tap & 3)) & (1 << bits));
    return (int2)(tap / 4, tap / 4 + 1);
}

INLINE int2 write_quads(int method, const Axis* axis, int index, __global int4* weights,
                        uint step) {
    if (axis->from == axis->to) {
        return write_single_tap(index, axis->bits, weights);
    }
    Window window;
    find_window(&window, method, axis, index);
    const int2 quads = (int2)(window.begin / 4, (window.end + 3) / 4);
    int4 quad = 0;
    for (int tap = 4 * quads.x; tap < 4 * quads.y; ++tap) {
        int weight = 0;
        if (tap >= window.begin && tap < window.end) {
            const Real share = real_divide(height_at(method, &window, tap), window.sum);
            weight = real_round(real_multiply(share, real_power_of_two(axis->bits)));
        }
        quad = (int4)(quad.yzw, weight);
        if (tap % 4 == 3) {
            weights[(tap / 4 - quads.x) * step] = pack_quad(quad);
        }
    }
    return quads;
}

// torch takes as many bits as leave every weight of the axis a 16-bit integer.
INLINE int bits_that_fit(int method, const Axis* axis) {
    int bits = axis->bits;
    for (int index = get_local_id(0); index < axis->to; index += GROUP_X) {
        Window window;
        find_window(&window, method, axis, index);
        const Real largest = real_divide(window.largest, window.sum);
        while (real_round(real_multiply(largest, real_power_of_two(bits))) >= 32768) {
            --bits;
        }
    }
    return bits;
}

// Pillow finds each nearest pixel by adding a step to the last position, rounding errors and all.
INLINE void write_nearest_quads(const Axis* axis, int first, int count, __global int* tables,
                                __global Span* spans) {
    const Real step = ratio_of(axis->from, axis->to);
    Real position = real_multiply(step, REAL_HALF);
    for (int index = 0; index < first + count; ++index, position = real_add(position, step)) {
        if (index >= first) {
            const uint at = axis->weights / 4 + (index - first);
            const int tap = min(real_truncate(position), axis->from - 1);
            spans[index + axis->start] =
                (Span)(write_single_tap(tap, axis->bits, (__global int4*)tables + at), at, count);
        }
    }
}

KERNEL void resize_tables(__global const Source* restrict sources, __global int* restrict tables,
                          uint table_step, uint first_row_word, int method, int fits_16_bits,
                          int columns_in_quads) {
    __local int bits;

    const bool across = group_index(1) == 0;
    __global const Source* source = sources + group_index(2);
    __global int* table = tables + group_index(2) * table_step;
    const Axis axis = across ? source->across : source->down;
    const bool leads = get_local_id(0) == 0;

    if (leads) {
        bits = axis.bits;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (fits_16_bits && axis.from != axis.to) {
        atomic_min(&bits, bits_that_fit(method, &axis));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Axis fitted = axis;
    fitted.bits = bits;
    if (leads) {
        const int axis_words = sizeof(Axis) / sizeof(int);
        const int end = sizeof(Source) / sizeof(int) - (across ? axis_words : 0);
        for (int word = across ? 0 : end - axis_words; word < end - 1; ++word) {
            table[word] = ((__global const int*)source)[word];
        }
        table[end - 1] = fitted.bits;
    }

    __global int* entries = table + (across ? SOURCE_WORDS : first_row_word);
    const int words = (across ? first_row_word - SOURCE_WORDS : table_step - first_row_word);
    const int first = max(-axis.start, 0);
    const int count = min(axis.to, axis.extent - axis.start) - first;
    const int safe = across ? axis.from : source->safe_rows;
    if (method == FIXED_NEAREST && leads) {
        write_nearest_quads(&fitted, first, count, tables, (__global Span*)entries);
    }
    for (int entry = get_local_id(0); entry < words / (method <= LINEAR_OPENCV ? 2 : 4);
         entry += GROUP_X) {
        const int index = entry - axis.start;
        const bool inside = index >= first && index < first + count;
        if (method <= LINEAR_OPENCV) {
            const int any_row = across ? 0 : source->first_row;
            ((__global int2*)entries)[entry] = inside
                                                   ? two_taps(method, &axis, across, safe, index)
                                                   : (int2)(any_row << FLAG_BITS | IS_PADDING, 0);
        } else if (!inside) {
            const int last = method < FIXED_NEAREST ? axis.from : (axis.from + 3) / 4;
            ((__global Span*)entries)[entry] = (Span)((int2)(index < first ? 0 : last), 0, 0);
        } else if (method < FIXED_NEAREST) {
            const uint step = across && columns_in_quads ? count : 0;
            const uint at = axis.weights + (index - first) * (step > 0 ? 4 : axis.room);
            __global float* weights = (__global float*)tables + at;
            const int2 taps = method == AREA ? write_box(&axis, index, weights, step)
                              : method == ANTIALIAS
                                  ? write_triangle(&axis, index, weights, step)
                                  : write_short_span(method, &axis, index, weights, step);
            ((__global Span*)entries)[entry] =
                step > 0 ? (Span)(taps, at / 4, step) : (Span)(taps, at, 1);
        } else if (method != FIXED_NEAREST) {
            const uint at = axis.weights / 4 + (index - first);
            const int2 quads =
                write_quads(method, &fitted, index, (__global int4*)tables + at, count);
            ((__global Span*)entries)[entry] = (Span)(quads, at, count);
        }
    }
}
