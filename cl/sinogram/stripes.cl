// Stripe removal by sorting. Lanes are neighbouring columns. Both kernels work on integer keys,
// which order like the values and put NaN last.

#include "sinogram/stack.cl"
#include "sinogram/workspace.cl"

typedef struct __attribute__((aligned(2 * sizeof(Ints)))) {
    Ints key;
    Ints angle;
} Entry;

// Its own inverse.
INLINE Ints flip_negatives(Ints bits) {
    return bits ^ ((bits >> 31) & INT_MAX);
}

INLINE Ints key_of(Floats value) {
    const Ints key = value == 0.0f ? (Ints)0 : flip_negatives(AS_INTS(value));
    return value == value ? key : (Ints)INT_MAX;
}

// One step of a bitonic sort whose comparisons all ascend, so that any count works unpadded.
INLINE void order_pairs(SHARED Entry* entries, int count, int pairs, int distance, int flip) {
    FOR_SHARE(pair, pairs) {
        const int low = 2 * pair - (pair & (distance - 1));
        const int high = low ^ flip;
        if (high < count) {
            const Entry a = entries[low];
            const Entry b = entries[high];
            const Ints swap = (b.key < a.key) | ((b.key == a.key) & (b.angle < a.angle));
            entries[low] = (Entry){swap ? b.key : a.key, swap ? b.angle : a.angle};
            entries[high] = (Entry){swap ? a.key : b.key, swap ? a.angle : b.angle};
        }
    }
}

// Column x of `keys` and `origins` is the input's column x - border, mirrored, so that the median
// meets no edge. They have `blocks` x LANES columns. `pairs` is half of `angles` rounded up to a
// power of two.
KERNEL void sort_columns(STACK(const float, in), STACK(int, keys), STACK(int, origins), int border,
                         uint blocks, int pairs, int angles, int width, SHARED Entry* workspace,
                         ulong2 jobs) {
    SHARED Entry* entries = OWN_PART(workspace, angles);
    FOR_JOBS(job, jobs) {
        const int x = (int)(job % blocks) * LANES;
        const int slice = (int)(job / blocks);
        FOR_SHARE(angle, angles) {
            const Floats values = load_mirrored(ROW(in, slice, angle), x - border, width);
            entries[angle] = (Entry){key_of(values), angle};
        }
        SYNCHRONISE();
        for (int run = 1; run <= pairs; run *= 2) {
            for (int distance = run; distance > 0; distance /= 2) {
                order_pairs(entries, angles, pairs, distance,
                            distance == run ? 2 * run - 1 : distance);
                SYNCHRONISE();
            }
        }
        FOR_SHARE(rank, angles) {
            INTS_AT(ROW(keys, slice, rank) + x) = entries[rank].key;
            INTS_AT(ROW(origins, slice, rank) + x) = entries[rank].angle;
        }
        SYNCHRONISE();
    }
}

#define CANDIDATES 3

// The median is the largest key that has at most size / 2 keys below it.
INLINE Ints median_of(__global const int* window, int size) {
    Ints median = INT_MIN;
    for (int first = 0; first < size; first += CANDIDATES) {
        Ints candidate[CANDIDATES];
        Ints below[CANDIDATES];
        UNROLLED(i, CANDIDATES) {
            candidate[i] = INTS_AT(window + min(first + i, size - 1));
            below[i] = 0;
        }
        for (int other = 0; other < size; ++other) {
            const Ints key = INTS_AT(window + other);
            UNROLLED(i, CANDIDATES) {
                // Not ?:, whose widened vector comparison Oclgrind simulates wrongly.
                below[i] += select((Ints)0, (Ints)1, key < candidate[i]);
            }
        }
        UNROLLED(i, CANDIDATES) {
            median = below[i] <= size / 2 ? max(candidate[i], median) : median;
        }
    }
    return median;
}

// Sends the median of each sorted row's neighbours back to the angle that its rank came from.
KERNEL void unsort_medians(STACK(const int, keys), STACK(const int, origins), STACK(float, out),
                           int size, int width) {
    const int x = (int)get_global_id(0) * LANES;
    const uint rank = get_global_id(1);
    const uint slice = get_global_id(2);
    if (x >= width) {
        return;
    }
    Lanes medians = {AS_FLOATS(flip_negatives(median_of(ROW(keys, slice, rank) + x, size)))};
    UNROLLED(lane, LANES) {
        if (x + lane < width) {
            const int angle = ROW(origins, slice, rank)[size / 2 + x + lane];
            ROW(out, slice, angle)[x + lane] = medians.lane[lane];
        }
    }
}
