// Statistics over the places that each origin reaches. Sums are made in 64-bit integers, scaled by
// their largest term, and weights by multiplications and additions alone. So neither the order of
// the places nor the device changes a bit, and the faintest weights still give the right mean.

#pragma OPENCL FP_CONTRACT OFF

#include "isochrone/arrivals.cl"

#define NO_DECAY 0
#define LINEAR 1
#define EXPONENTIAL 2
#define GAUSSIAN 3

// Bits of a sum's largest term. The rest leaves room for 2^28 places.
#define TERM_BITS 34
#define NO_PEAK (-0x7fffffff - 1)

// As in src/isochrone/access/destinations.hpp. A column has a float and a power of two for each
// place, with 0 for a missing value.
#define SUM 0
#define MEAN 1
#define NEAREST 2
#define SPLIT_SUM 3
typedef struct {
    uint kind;
    uint decay;
    uint row;
    uint limit;
    float rate;
    // The values, and for a mean their presence.
    uint columns[2];
    // The largest exponent in a column, if scaling by it loses nothing; else NO_PEAK.
    int peaks[2];
} Band;

typedef WIDE(int) Ints;
typedef WIDE(float) Reals;

INLINE float power_of_two(int exponent) {
    return as_float((exponent + 127) << 23);
}

// 2^-x for x from 0 to 1, to within 1e-7.
INLINE Reals halved_by(Reals x) {
    const Reals y = (0.5f - x) * 0.69314718f;
    const Reals tail = 0.041666668f + y * (0.008333334f + y * (0.0013888889f + y * 0.0001984127f));
    const Reals near =
        0.70710678f * (1.0f + y * (1.0f + y * (0.5f + y * (0.16666667f + y * tail))));
    return x == 0.0f ? (Reals)1.0f : near;
}

// The weights are the result times 2^`exponents`.
INLINE Reals weights_of(Times times, Band band, Ints* exponents) {
    const Times capped = min(times, (Times)band.limit);
    Reals weights = 1.0f;
    if (band.decay == LINEAR) {
        weights = WIDE(convert_float)(WIDE(as_int)(band.limit - capped)) * band.rate;
    } else if (band.decay != NO_DECAY) {
        const Reals halves = WIDE(convert_float)(WIDE(as_int)(capped)) * band.rate;
        const Reals halvings =
            min(band.decay == GAUSSIAN ? halves * halves : halves, (Reals)0x1p24f);
        const Ints whole = WIDE(convert_int)(halvings);
        weights = halved_by(halvings - WIDE(convert_float)(whole));
        *exponents -= whole;
    }
    return times <= band.limit ? weights : (Reals)0.0f;
}

// dividend / divisor * 2^exponent, for a divisor above 0.
INLINE float scaled_quotient(long dividend, long divisor, int exponent) {
    const int up = clz(abs(dividend) | 1);
    const int down = clz(divisor);
    const ulong digits = (abs(dividend) << up) / ((ulong)divisor << down >> 32);
    const float size = ldexp(convert_float_rte(digits), exponent - up + down - 32);
    return dividend < 0 ? -size : size;
}

INLINE float minutes_of(uint time) {
    return time == NEVER ? NAN : scaled_quotient(time, 60000, 0);
}

// One origin's sums, of the values and of the weights.
typedef struct {
    int peak[2];
    uint low[2];
    uint high[2];
} Total;

INLINE void store_total(__local const Total* total, Band band, __global float* out, uint pitch) {
    const long sum = (long)upsample(total->high[0], total->low[0]);
    const long weight = (long)upsample(total->high[1], total->low[1]);
    const int exponent = sum == 0 ? 0 : total->peak[0] - TERM_BITS;
    if (band.kind == NEAREST) {
        *out = minutes_of(total->peak[0] == NO_PEAK ? NEVER : -total->peak[0]);
    } else if (band.kind == MEAN) {
        *out =
            weight == 0 ? NAN : scaled_quotient(sum, weight, exponent + TERM_BITS - total->peak[1]);
    } else if (band.kind == SPLIT_SUM) {
        out[0] = convert_float_rte(sum);
        out[pitch] = exponent;
    } else {
        *out = ldexp(convert_float_rte(sum), exponent);
    }
}

// A group makes one band for one search. `out` has rows of `pitch` origins.
KERNEL void total_places(uint backward, SPACE_PARAMETERS, ORIGIN_PARAMETERS, PLACE_PARAMETERS,
                         __global const int2* columns, uint place_count, __global const Band* bands,
                         uint first_band, __global float* out, ulong out_offset, uint pitch) {
    __local Total totals[LANES];
    // A private copy would spill AMD's scalar registers.
    __local Band band;
    if (get_local_id(0) == 0) {
        band = bands[first_band + group_index(1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const Space space = SPACE_OF(group_index(0));
    const OwnOrigins own = own_origins(origins, order, first, end);
    __local Total* own_totals = totals + own_member() * VECTOR;
    for (uint lane = get_local_id(0); lane < LANES; lane += GROUP_X) {
        const Total empty = {{band.peaks[0], band.peaks[1]}, {0, 0}, {0, 0}};
        totals[lane] = empty;
    }
    // Each column takes a walk for the peak and then one for the sum.
    const uint walks = band.kind == MEAN ? 4 : band.kind == NEAREST ? 1 : 2;
    for (uint walk = band.peaks[0] != NO_PEAK ? 1 : 0; walk < walks; ++walk) {
        const uint part = walk / 2;
        const bool summing = walk % 2 == 1;
        __global const int2* column =
            columns + (ulong)(part ? band.columns[1] : band.columns[0]) * place_count;
        union {
            Ints all;
            int lane[VECTOR];
        } peaks = {(Ints)NO_PEAK};
        union {
            WIDE(long) all;
            long lane[VECTOR];
        } sums = {(WIDE(long))0};
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED(lane, VECTOR) {
            peaks.lane[lane] = summing ? max(own_totals[lane].peak[part], NO_PEAK / 2) : NO_PEAK;
        }
        FOR_EACH_PLACE(space) {
            const float value = as_float(column[place].x);
            if (band.kind == NEAREST ? value <= 0.0f : value == 0.0f) {
                continue;
            }
            const Times arrival = ARRIVAL(space, own);
            if (part == 0 && band.peaks[0] != NO_PEAK) {
                // Without weights, and with a scale that holds every value, a term is one number.
                const long term =
                    (long)(value * power_of_two(column[place].y - band.peaks[0] + TERM_BITS));
                sums.all += WIDE(convert_long)(arrival <= band.limit) & term;
                continue;
            }
            Ints exponents = column[place].y;
            const Reals terms = value * weights_of(arrival, band, &exponents);
            if (summing) {
                const Ints scale =
                    clamp(exponents - peaks.all + TERM_BITS, (Ints)(-126), (Ints)127);
                sums.all += WIDE(convert_long)(rint(terms * WIDE(as_float)((scale + 127) << 23)));
            } else if (band.kind == NEAREST) {
                peaks.all =
                    max(peaks.all, arrival <= band.limit ? -WIDE(as_int)(arrival) : NO_PEAK);
            } else {
                exponents += (WIDE(as_int)(terms) >> 23 & 0xff) - 126;
                peaks.all = max(peaks.all, terms != 0.0f ? exponents : NO_PEAK);
            }
        }
        UNROLLED(lane, VECTOR) {
            if (summing) {
                const uint low = (uint)sums.lane[lane];
                const uint carry = local_add(&own_totals[lane].low[part], low) > ~low;
                local_add(&own_totals[lane].high[part], (uint)(sums.lane[lane] >> 32) + carry);
            } else {
                atomic_max(&own_totals[lane].peak[part], peaks.lane[lane]);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint own_first = first + group_index(0) * LANES;
    for (uint lane = get_local_id(0); lane < min(end - own_first, (uint)LANES); lane += GROUP_X) {
        store_total(totals + lane, band,
                    out + out_offset + (ulong)band.row * pitch + order[own_first + lane], pitch);
    }
}

// The minutes from each origin to the nearest place whose value in `column` is above 0. `nearest`
// has that time for each node, `step` words apart, from a search backwards from those places.
KERNEL void nearest_places(__global const uint* nearest, uint step, ORIGIN_PARAMETERS,
                           PLACE_PARAMETERS, __global const int2* column, ulong column_offset,
                           __global float* out, ulong out_offset) {
    if (get_global_id(0) >= end - first) {
        return;
    }
    const uint number = order[first + get_global_id(0)];
    __global const Anchor* origin = origins + number;
    uint least = NEVER;
    for (uint side = 0; side < ENDS; ++side) {
        // llvmpipe makes a loop's loads once more after its last turn.
        const uint node = END_NODE(origin, side % ENDS);
        least = min(least, nearest[(ulong)node * step] + END_TIME(origin, side, false));
#if !FRICTION
        for (uint entry = starts[node]; entry < starts[node + 1]; ++entry) {
            const uint place = PLACE_OF(entries[entry]);
            if (places[place].segment == origin->segment &&
                as_float(column[column_offset + place].x) > 0.0f) {
                least = min(least, direct_time(origin, places + place));
            }
        }
#endif
    }
    out[out_offset + number] = minutes_of(least);
}
