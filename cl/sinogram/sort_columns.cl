// Sorts each column along the angles, ties by angle. Where lanes hold neighbouring columns, a
// bitonic network takes them all in step; a lone column is merged, which is far less work.

#include "sinogram/sort_keys.cl"
#include "sinogram/workspace.cl"

#if LANES > 1

// A key above its angle.
typedef LANED(long) Room;

INLINE void order(Room* low, Room* high) {
    const Room least = *low < *high ? *low : *high;
    *high = *low < *high ? *high : *low;
    *low = least;
}

// Three steps of a bitonic sort, of which the last compares entries `distance` apart. The first
// step of a merger `flips` its upper half. So all comparisons ascend, and any count works unpadded.
INLINE void order_eights(SHARED Room* entries, int count, int distance, bool flips) {
    FOR_SHARE(index, (count + 8 * distance - 1) / (8 * distance) * distance) {
        const int first = 8 * index - 7 * (index & (distance - 1));
#define PLACE(i) ((flips && (i) >= 4 ? first ^ (distance - 1) : first) + (i)*distance)
        Room eight[8];
        UNROLLED(i, 8) {
            eight[i] = PLACE(i) < count ? entries[PLACE(i)] : (Room)LONG_MAX;
        }
        UNROLLED(i, 4) {
            order(&eight[i], &eight[flips ? 7 - i : i + 4]);
        }
        UNROLLED(i, 4) {
            order(&eight[i + (i & 2)], &eight[i + (i & 2) + 2]);
        }
        UNROLLED(i, 4) {
            order(&eight[2 * i], &eight[2 * i + 1]);
        }
        UNROLLED(i, 8) {
            if (PLACE(i) < count) {
                entries[PLACE(i)] = eight[i];
            }
        }
    }
    SYNCHRONISE();
}

INLINE void sort_block(SHARED Room* entries, __global const float* rows, long step, int x,
                       int width, int angles, int pitch, __global int* keys,
                       __global ushort* origins) {
    FOR_SHARE(run, pitch / 4) {
        Room four[4];
        UNROLLED(i, 4) {
            const int angle = 4 * run + i;
            const Ints key = angle < angles ? key_of(load_mirrored(rows + angle * step, x, width))
                                            : (Ints)INT_MAX;
            four[i] = LANED(convert_long)(key) << 32 | angle;
        }
        order(&four[0], &four[1]);
        order(&four[2], &four[3]);
        order(&four[0], &four[2]);
        order(&four[1], &four[3]);
        order(&four[1], &four[2]);
        UNROLLED(i, 4) {
            entries[4 * run + i] = four[i];
        }
    }
    SYNCHRONISE();
    for (int run = 4; run < angles; run *= 2) {
        order_eights(entries, pitch, run / 4, true);
        // The last pass may repeat steps, which changes nothing.
        for (int done = run / 4; done > 1; done /= 8) {
            order_eights(entries, pitch, max(done / 8, 1), false);
        }
    }
    FOR_SHARE(square, pitch / LANES) {
        Ints high[LANES], low[LANES];
        UNROLLED(i, LANES) {
            high[i] = TO_INTS(entries[square * LANES + i] >> 32);
            low[i] = TO_INTS(entries[square * LANES + i]);
        }
        transpose(high);
        transpose(low);
        UNROLLED(lane, LANES) {
            if (x + lane < width) {
                INTS_AT(keys + lane * pitch + square * LANES) = high[lane];
                UNALIGNED(LANED(ushort), origins + lane * pitch + square * LANES) =
                    LANED(convert_ushort)(low[lane]);
            }
        }
    }
}

#define ROOMS(pitch) (pitch)

#else

// The keys stay where they are, and two lists of angles take turns as a round's input and output.
typedef int4 Room;
#define ROOMS(pitch) ((pitch) / 2)

// The entries that a work-item orders at a time. `pitch` is a multiple of it.
#define RUN 16

// 1 if a < b. AMD keeps each comparison's result in scalar registers, which a run would exhaust.
INLINE int is_below(int a, int b) {
    return TARGET_PTX ? a < b : (int)((uint)sub_sat(a, b) >> 31);
}

INLINE void order_run(SHARED const int* keys, SHARED ushort* order, int first) {
    union {
        int4 four[RUN / 4];
        int one[RUN];
    } run;
    int ranks[RUN];
    UNROLLED(i, RUN / 4) {
        run.four[i] = ((SHARED const int4*)(keys + first))[i];
    }
    UNROLLED(i, RUN) {
        ranks[i] = i;
    }
    UNROLLED(pair, RUN * RUN) {
        const int early = pair / RUN;
        const int late = pair % RUN;
        if (early < late) {
            const int swapped = is_below(run.one[late], run.one[early]);
            ranks[early] += swapped;
            ranks[late] -= swapped;
        }
    }
    UNROLLED(i, RUN) {
        order[first + ranks[i]] = (ushort)(first + i);
    }
}

// Entries `first` onwards of the merger of two sorted lists of `length`.
INLINE void merge_run(SHARED const int* keys, SHARED const ushort* from, SHARED ushort* to,
                      int first, int length, int count) {
    const int start = first & -(2 * length);
    const int middle = min(start + length, count);
    const int end = min(middle + length, count);
    // Bisects for how far the earlier entries have got in each list.
    int a = max(start, first - (end - middle));
    for (int high = min(first, middle); a < high;) {
        const int trial = (a + high) >> 1;
        const bool taken = keys[from[trial]] <= keys[from[middle + first - 1 - trial]];
        a = taken ? trial + 1 : a;
        high = taken ? high : trial;
    }
    int b = middle + first - a;
    uint angle_a = from[min(a, end - 1)];
    uint angle_b = from[min(b, end - 1)];
    int key_a = keys[angle_a];
    int key_b = keys[angle_b];
    uint pairs[RUN / 2];
    UNROLLED(i, RUN) {
        const bool from_a = (b >= end) | ((a < middle) & (key_a <= key_b));
        const uint taken = from_a ? angle_a : angle_b;
        pairs[i / 2] = i % 2 == 0 ? taken : pairs[i / 2] | taken << 16;
        a += from_a;
        b += !from_a;
        const uint angle = from[min(from_a ? a : b, end - 1)];
        const int key = keys[angle];
        angle_a = from_a ? angle : angle_a;
        key_a = from_a ? key : key_a;
        angle_b = from_a ? angle_b : angle;
        key_b = from_a ? key_b : key;
    }
    UNROLLED(i, RUN / 8) {
        ((SHARED uint4*)(to + first))[i] =
            (uint4)(pairs[4 * i], pairs[4 * i + 1], pairs[4 * i + 2], pairs[4 * i + 3]);
    }
}

INLINE void sort_block(SHARED Room* room, __global const float* rows, long step, int x, int width,
                       int angles, int pitch, __global int* keys, __global ushort* origins) {
    SHARED int* column = (SHARED int*)room;
    SHARED ushort* orders = (SHARED ushort*)(column + pitch);
    FOR_SHARE_UNROLLED(angle, pitch) {
        column[angle] = angle < angles ? key_of(rows[angle * step + x]) : INT_MAX;
    }
    SYNCHRONISE();
    FOR_SHARE(run, pitch / RUN) {
        order_run(column, orders, run * RUN);
    }
    SYNCHRONISE();
    int current = 0;
    for (int length = RUN; length < pitch; length *= 2) {
        FOR_SHARE(run, pitch / RUN) {
            merge_run(column, orders + current, orders + (pitch - current), run * RUN, length,
                      pitch);
        }
        current = pitch - current;
        SYNCHRONISE();
    }
    FOR_SHARE(rank, pitch) {
        origins[rank] = orders[current + rank];
        keys[rank] = column[orders[current + rank]];
    }
}

#endif

// `keys` and `origins`, the angle of each, are (slices, width, pitch).
KERNEL void sort_columns(STACK(const float, in), __global int* keys, __global ushort* origins,
                         int angles, int pitch, int width, SHARED Room* workspace, ulong2 jobs) {
    const uint blocks = (width + LANES - 1) / LANES;
    FOR_JOBS(job, jobs) {
        const int x = (int)((uint)job % blocks) * LANES;
        const uint slice = (uint)job / blocks;
        const long first = ((long)slice * width + x) * pitch;
        sort_block(OWN_PART(workspace, ROOMS(pitch)), ROW(in, slice, 0), in_steps.y, x, width,
                   angles, pitch, keys + first, origins + first);
        SYNCHRONISE();
    }
}
