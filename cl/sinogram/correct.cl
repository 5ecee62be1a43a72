// Flat and dark correction, and the repair of pixels and projections. ALIGNED says that every row
// is a whole number of aligned vectors, and DRIFT that there are several runs of flats.

#include "common/prefetch.cl"
#include "sinogram/beam.cl"

#if ALIGNED
#define LOAD_COUNTS(row, x, width) TO_FLOATS(LOAD_ALIGNED(LANED(SOURCE), (row) + (x)))
#define LOAD_BEAM(row, x, width) LOAD_ALIGNED(Floats, (row) + (x))
#else
DEFINE_VECTOR_LOAD(load_counts, SOURCE)
#define LOAD_COUNTS load_counts
#define LOAD_BEAM load_floats
#endif

// A group takes one detector row at ANGLES angles, which share the loads of the dark and the beam.
// moments[angle] is a run of flats and the way to the next. facts[row][angle] gets the sum of I - D
// and the number of bad pixels, and tallies[row][x] counts those of each column.
KERNEL void correct(STACK(const SOURCE, in), STACK(const float, beams), STACK(float, out),
                    __global const float2* moments, __global float2* facts, __global int* tallies,
                    int repair, int minus_log, int width, int angles) {
    __local float partial[ANGLES * GROUP_X];
    __local uint bad_pixels[ANGLES + 1]; // The last is for all of them.
    const int first = group_index(1) * ANGLES;
    const uint row = group_index(2);
    const int count = min(ANGLES, angles - first);
    for (int i = get_local_id(0); i <= ANGLES; i += GROUP_X) {
        bad_pixels[i] = 0;
    }
    SYNCHRONISE();

    struct {
        __global const float* earlier;
        __global const float* later;
        float way;
    } drifts[ANGLES];
    UNROLLED(i, DRIFT ? ANGLES : 0) {
        const float2 moment = moments[first + min(i, count - 1)];
        drifts[i].earlier = ROW(beams, row, 1 + (int)moment.x);
        drifts[i].later = drifts[i].earlier + (moment.y > 0.0f ? beams_steps.y : 0);
        drifts[i].way = moment.y;
    }
    float sums[ANGLES] = {0.0f};
    FOR_VECTORS(x, width) {
        Floats counts[ANGLES];
        UNROLLED(i, ANGLES) {
            __global const SOURCE* source = ROW(in, row, first + min(i, count - 1));
            CPU_PREFETCH(source + x + ANGLES * in_steps.y);
            counts[i] = LOAD_COUNTS(source, x, width);
        }
        const int ahead = x + GROUP_X * LANES + (SPACED ? (int)get_local_id(0) * (LANES - 1) : 0);
        if (ahead < width) {
            UNROLLED(i, ANGLES) {
                GPU_PREFETCH(ROW(in, row, first + min(i, count - 1)) + ahead);
            }
        }
        const Floats dark = LOAD_BEAM(ROW(beams, row, 0), x, width);
        Floats beam = LOAD_BEAM(ROW(beams, row, 1), x, width);
        const Floats inverse = 1.0f / beam;
        UNROLLED(i, ANGLES) {
            if (i >= count) {
                continue;
            }
            if (DRIFT) {
                beam = mix(LOAD_BEAM(drifts[i].earlier, x, width),
                           LOAD_BEAM(drifts[i].later, x, width), drifts[i].way);
            }
            Floats signal = counts[i] - dark;
            Floats value = (DRIFT | (ANGLES == 1)) ? signal / beam : signal * inverse;
            const Ints good = value > 0.0f && value < INFINITY;
            if (repair && !all_lanes(good)) {
                const Lanes flags = {within_row(good ? (Floats)0.0f : (Floats)1.0f, x, width)};
                const uint bad = (uint)sum_of_lanes(flags.all);
                UNROLLED(lane, LANES) {
                    if (flags.lane[lane] > 0.0f) {
                        atomic_inc(tallies + (ulong)row * width + x + lane * LANE_STEP);
                    }
                }
                atomic_add(&bad_pixels[i], bad);
                atomic_add(&bad_pixels[ANGLES], bad);
                value = good ? value : (Floats)NAN;
                signal = finite_or_zero(signal);
            }
            sums[i] += sum_of_lanes(within_row(signal, x, width));
            store_floats(ROW(out, row, first + i), x, width,
                         minus_log ? negative_log(floored(value)) : value);
        }
    }
    if (!repair) {
        return;
    }

    sum_over_group(partial, sums, ANGLES);
    for (int i = get_local_id(0); i < count; i += GROUP_X) {
        facts[(ulong)row * angles + first + i] = (float2)(partial[i * GROUP_X], bad_pixels[i]);
    }
    const int with_gaps = bad_pixels[ANGLES] > 0 ? count : 0;
    for (int i = 0; i < with_gaps; ++i) {
        fill_gaps(ROW(out, row, first + i), bad_pixels[i] > 0 ? width : 0, minus_log,
                  minus_log ? 0.0f : 1.0f);
    }
}

// The sum over the angles of how far a column lies from between its neighbours.
INLINE float roughness(__global const float* column, long step, int angles) {
    float sum = 0.0f;
    for (int angle = 0; angle < angles; ++angle, column += step) {
        sum += fabs(column[0] - 0.5f * (column[-1] + column[1]));
    }
    return sum;
}

// A pixel that fails far more often than those near it, and otherwise disagrees with them, is wrong
// at every angle. Returns how many more values that replaces. Two such pixels are never near.
static int replace_erratic(__global float* column, long step, __global const int* tally,
                           int minus_log, int angles) {
    int nearby = 0;
    for (int offset = 1; offset <= 3; ++offset) {
        nearby = max(nearby, max(tally[-offset], tally[offset]));
    }
    if (tally[0] - nearby < max(16, angles / 20) || tally[0] == angles ||
        roughness(column, step, angles) <=
            4.0f * fmax(roughness(column - 2, step, angles), roughness(column + 2, step, angles))) {
        return 0;
    }
    for (int angle = 0; angle < angles; ++angle, column += step) {
        column[0] = between(column[-1], column[1], 0.5f, minus_log);
    }
    return angles - tally[0];
}

// A group takes one detector row, and replaces each projection that is under a twentieth of the
// median, linearly between the nearest others in `order`. Erratic columns follow.
KERNEL void replace_blanks(STACK(float, out), __global const float2* all_facts,
                           __global const int* tallies, __global const int* order,
                           __global uint* counts, ulong counts_offset, int minus_log, int width,
                           int angles) {
    __local int lowest;
    __local int highest;
    __local uint bad_pixels;
    __local uint erratic_pixels;
    const uint row = group_index(1);
    __global const float2* facts = all_facts + (ulong)row * angles;
    if (get_local_id(0) == 0) {
        lowest = INT_MAX;
        highest = INT_MIN;
        bad_pixels = 0;
        erratic_pixels = 0;
    }
    SYNCHRONISE();
    float2 range = (float2)(INFINITY, -INFINITY);
    uint bad = 0;
    for (int angle = get_local_id(0); angle < angles; angle += GROUP_X) {
        const float2 fact = facts[angle];
        range = (float2)(fmin(range.x, fact.x), fmax(range.y, fact.x));
        bad += (uint)fact.y;
    }
    atomic_min(&lowest, sort_key(as_int(range.x)));
    atomic_max(&highest, sort_key(as_int(range.y)));
    atomic_add(&bad_pixels, bad);
    SYNCHRONISE();

    bad = bad_pixels;
    uint blanks = 0;
    const bool doubtful = as_float(sort_key(lowest)) < as_float(sort_key(highest)) / 20.0f;
    const float least = doubtful ? median_of((__global const float*)facts, angles, 2) / 20.0f : 0;
    for (int rank = 0, before = -1, after = 0; least > 0.0f && rank < angles; ++rank) {
        if (facts[order[rank]].x >= least) {
            before = rank;
            continue;
        }
        while (after < angles && (after <= rank || facts[order[after]].x < least)) {
            ++after;
        }
        const bool both = before >= 0 && after < angles;
        __global const float* first = ROW(out, row, order[before >= 0 ? before : after]);
        __global const float* second = ROW(out, row, order[after < angles ? after : before]);
        const float weight = (float)(rank - before) / (float)(after - before);
        __global float* blank = ROW(out, row, order[rank]);
        for (int x = get_local_id(0); x < width; x += GROUP_X) {
            blank[x] = both ? between(first[x], second[x], weight, minus_log) : first[x];
        }
        bad -= (uint)facts[order[rank]].y;
        ++blanks;
    }
    SYNCHRONISE();
    for (int x = 3 + get_local_id(0); bad > 0 && x < width - 3; x += GROUP_X) {
        const int more = replace_erratic(ROW(out, row, 0) + x, out_steps.y,
                                         tallies + (ulong)row * width + x, minus_log, angles);
        if (more > 0) {
            atomic_add(&erratic_pixels, more);
        }
    }
    SYNCHRONISE();
    if (get_local_id(0) == 0) {
        __global uint* own = counts + counts_offset + (ulong)row * KINDS_OF_REPAIR;
        own[BAD_PIXELS] = bad + erratic_pixels;
        own[BLANK_PROJECTIONS] = blanks;
    }
}
