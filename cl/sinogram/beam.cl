// From flat and dark frames to what a projection is corrected with. Every stack here has the
// detector's rows as its outer axis.

#include "sinogram/transmission.cl"

// With all of these loops in one function, PoCL 7 takes many minutes to compile it.
#if GROUP_SIZE == 1
#define APART static __attribute__((noinline))
#else
#define APART static inline
#endif

// The columns of a row of `counts`, as in powertrain::sino::Repairs.
enum { BAD_PIXELS, BLANK_PROJECTIONS, BAD_FLATS, BAD_DARKS, NO_BEAM, KINDS_OF_REPAIR };

// Where a GPU's vectors would not be aligned, their lanes lie a work-group apart instead.
#define SPACED (!ALIGNED && GROUP_X > 1)
#define LANE_STEP (SPACED ? GROUP_X : 1)
#define IN_ONE_PIECE(x, width) (ALIGNED || (!SPACED && (x) + LANES <= (width)))

#define FOR_VECTORS(x, width)                                                                      \
    for (int x = (int)get_local_id(0) * (SPACED ? 1 : LANES); x < (width); x += GROUP_X * LANES)

// Defines `name(row, x, width)`, which repeats the last column.
#define DEFINE_VECTOR_LOAD(name, type)                                                             \
    INLINE Floats name(__global const type* row, int x, int width) {                               \
        if (IN_ONE_PIECE(x, width)) {                                                              \
            return TO_FLOATS(UNALIGNED(LANED(type), row + x));                                     \
        }                                                                                          \
        Lanes values;                                                                              \
        for (int lane = 0; lane < LANES; ++lane) {                                                 \
            values.lane[lane] = row[min(x + lane * LANE_STEP, width - 1)];                         \
        }                                                                                          \
        return values.all;                                                                         \
    }

DEFINE_VECTOR_LOAD(load_floats, float)
DEFINE_VECTOR_LOAD(load_flat, FLAT)
DEFINE_VECTOR_LOAD(load_dark, DARK)

INLINE void store_floats(__global float* row, int x, int width, Floats values) {
    if (ALIGNED) {
        STORE_ALIGNED(Floats, row + x, values);
    } else if (IN_ONE_PIECE(x, width)) {
        FLOATS_AT(row + x) = values;
    } else {
        const Lanes parts = {values};
        UNROLLED(lane, LANES) {
            if (x + lane * LANE_STEP < width) {
                row[x + lane * LANE_STEP] = parts.lane[lane];
            }
        }
    }
}

// Zeros in the lanes past the end of the row.
INLINE Floats within_row(Floats values, int x, int width) {
    return IN_ONE_PIECE(x, width)
               ? values
               : (x + lane_numbers() * LANE_STEP < width ? values : (Floats)0.0f);
}

INLINE Floats finite_or_zero(Floats values) {
    return fabs(values) < INFINITY ? values : (Floats)0.0f;
}

// Orders floats as their values do, and back.
INLINE int sort_key(int bits) {
    return bits ^ ((bits >> 31) & INT_MAX);
}

// Each work-item finds it by itself, one bit after another: `step` floats lie between two values.
APART float median_of(__global const float* values, int count, int step) {
    long key = INT_MIN;
    for (long bit = 1L << 31; bit > 0; bit >>= 1) {
        const int trial = (int)(key + bit);
        int below = 0;
        for (int i = 0; i < count; ++i) {
            below += sort_key(as_int(values[(long)i * step])) < trial;
        }
        key += below <= count / 2 ? bit : 0;
    }
    const float upper = as_float(sort_key((int)key));
    float lower = -INFINITY;
    int below = 0;
    for (int i = 0; i < count; ++i) {
        const float value = values[(long)i * step];
        below += value < upper;
        lower = value < upper ? fmax(lower, value) : lower;
    }
    return count % 2 == 0 && below == count / 2 ? 0.5f * (lower + upper) : upper;
}

// The frames of one kind whose levels lie in a range are kept.
INLINE bool is_kept(float level, float2 range) {
    return level >= range.x && level <= range.y;
}

APART int count_kept(__global const float* levels, int begin, int end, float2 range) {
    int count = 0;
    for (int frame = begin; frame < end; ++frame) {
        count += is_kept(levels[frame], range);
    }
    return count;
}

// Those near their median, or else all from `lowest` up.
INLINE float2 kept_range(__global const float* levels, int count, float median, float span,
                         float lowest) {
    const float2 near = (float2)(fmax(median - 0.2f * span, lowest), median + 0.2f * span);
    return count_kept(levels, 0, count, near) > 0 ? near : (float2)(lowest, INFINITY);
}

// One row of the flats, followed by that of the darks.
typedef struct {
    __global const FLAT* flats;
    __global const DARK* darks;
    long flat_step;
    long dark_step;
    int flat_count;
    int width;
} Frames;

INLINE Floats load_frame(Frames frames, int frame, int x) {
    return frame < frames.flat_count
               ? load_flat(frames.flats + frame * frames.flat_step, x, frames.width)
               : load_dark(frames.darks + (frame - frames.flat_count) * frames.dark_step, x,
                           frames.width);
}

// The sum is compensated, since there may be thousands of frames.
APART Floats kept_mean(Frames frames, __global const float* levels, int begin, int end,
                       float2 range, int x) {
    Floats sum = 0.0f;
    Floats lost = 0.0f;
    int count = 0;
    for (int frame = begin; frame < end; ++frame) {
        if (is_kept(levels[frame], range)) {
            const Floats term = load_frame(frames, frame, x) - lost;
            const Floats total = sum + term;
            lost = (total - sum) - term;
            sum = total;
            ++count;
        }
    }
    return sum / (float)max(count, 1);
}

// A run of flats starts at the frame `first`, and stands for the moment `time`.
typedef struct {
    int first;
    float time;
} Run;

// The nearest run from this one on that has a frame left; -1 if there is none.
INLINE int nearest_run(__global const Run* runs, int count, int run, int step,
                       __global const float* levels, float2 range) {
    while (run >= 0 && run < count &&
           count_kept(levels, runs[run].first, runs[run + 1].first, range) == 0) {
        run += step;
    }
    return run < count ? run : -1;
}

// NaN where the beam is not above 0 and a tenth of its median over nine columns.
INLINE Floats marked_beam(__global const float* beam, int x, int width) {
    const Floats own = load_floats(beam, x, width);
    Floats far_brighter = 0.0f;
    for (int offset = -4; offset <= 4; ++offset) {
        Lanes near;
        for (int lane = 0; lane < LANES; ++lane) {
            near.lane[lane] = beam[clamp(x + lane * LANE_STEP + offset, 0, width - 1)];
        }
        far_brighter += near.all >= 10.0f * own ? (Floats)1.0f : (Floats)0.0f;
    }
    return own > 0.0f && own < INFINITY && far_brighter < 5.0f ? own : (Floats)NAN;
}

// A group takes one detector row. The rows of `beams` are the dark, then F - D for each run, then
// room for as many more. `runs` has one entry past the last. `tallies` is cleared.
KERNEL void prepare_beam(STACK(const FLAT, flats), STACK(const DARK, darks), STACK(float, beams),
                         __global float* all_levels, __global int* tallies,
                         __global const Run* runs, __global uint* counts, ulong counts_offset,
                         int run_count, int dark_count, float scale, int repair, int width) {
    __local float partial[ANGLES * GROUP_X];
    const uint row = group_index(1);
    const int flat_count = runs[run_count].first;
    const int count = flat_count + dark_count;
    const Frames frames = {ROW(flats, row, 0), ROW(darks, row, 0), flats_steps.y,
                           darks_steps.y,      flat_count,         width};
    __global float* levels = all_levels + (ulong)row * count;
    for (int x = get_local_id(0); x < width; x += GROUP_X) {
        tallies[(ulong)row * width + x] = 0;
    }
    for (int first = 0; first < count; first += ANGLES) {
        float sums[ANGLES] = {0.0f};
        FOR_VECTORS(x, width) {
            UNROLLED(i, ANGLES) {
                const Floats values = load_frame(frames, min(first + i, count - 1), x);
                sums[i] += sum_of_lanes(within_row(finite_or_zero(values), x, width));
            }
        }
        sum_over_group(partial, sums, ANGLES);
        for (int i = get_local_id(0); i < min(ANGLES, count - first); i += GROUP_X) {
            levels[first + i] = partial[i * GROUP_X] / (float)width;
        }
    }
    SYNCHRONISE();

    float2 flat_range = (float2)(-INFINITY, INFINITY);
    float2 dark_range = flat_range;
    if (repair) {
        const float bright = median_of(levels, flat_count, 1);
        const float dim = dark_count > 0 ? median_of(levels + flat_count, dark_count, 1) : 0.0f;
        // A whole run without the beam may be half of the flats, and so move their median.
        float lowest = -INFINITY;
        for (int frame = 0; run_count > 1 && bright > dim && frame < flat_count; ++frame) {
            lowest = fmax(lowest, fmin(mix(dim, levels[frame], 0.2f), bright));
        }
        flat_range = kept_range(levels, flat_count, bright, bright - dim, lowest);
        dark_range = kept_range(levels + flat_count, dark_count, dim, bright - dim, -INFINITY);
        if (get_local_id(0) == 0) {
            __global uint* own = counts + counts_offset + (ulong)row * KINDS_OF_REPAIR;
            own[BAD_FLATS] = flat_count - count_kept(levels, 0, flat_count, flat_range);
            own[BAD_DARKS] = dark_count - count_kept(levels, flat_count, count, dark_range);
            own[NO_BEAM] = bright <= dim;
        }
    }

    FOR_VECTORS(x, width) {
        const Floats dark = kept_mean(frames, levels, flat_count, count, dark_range, x);
        store_floats(ROW(beams, row, 0), x, width, repair ? finite_or_zero(dark) : dark);
        for (int run = 0; run < run_count; ++run) {
            const int before = nearest_run(runs, run_count, run, -1, levels, flat_range);
            const int after = nearest_run(runs, run_count, run, 1, levels, flat_range);
            const int first = max(before < 0 ? after : before, 0);
            Floats flat =
                kept_mean(frames, levels, runs[first].first, runs[first + 1].first, flat_range, x);
            if (after > first) {
                flat = mix(flat,
                           kept_mean(frames, levels, runs[after].first, runs[after + 1].first,
                                     flat_range, x),
                           (runs[run].time - runs[first].time) /
                               (runs[after].time - runs[first].time));
            }
            store_floats(ROW(beams, row, 1 + run_count + run), x, width, scale * (flat - dark));
        }
    }
    SYNCHRONISE();
    for (int run = 0; run < run_count; ++run) {
        __global const float* beam = ROW(beams, row, 1 + run_count + run);
        FOR_VECTORS(x, width) {
            store_floats(ROW(beams, row, 1 + run), x, width,
                         repair ? marked_beam(beam, x, width)
                                : floored(load_floats(beam, x, width)));
        }
    }
}
