// Walks tasks along their segments, tile by tile, and writes their scores or traces.
#include "common/memory.cl"
#include "wlcss/tile.cl"

// What one launch does; as in src/wlcss/walk_plan.hpp.
typedef struct {
    ulong first_task;
    ulong end_task;
    // The samples [from, to) of each segment. Negative ones are its run-in.
    int from;
    int to;
    enum { from_zero, from_entry, from_column } begins;
    // Unless it is 0, only the tasks that the check of this number found stale are walked.
    uint check;
    // The number of the first sample of the streams, for starts.
    uint position;
    uint symbols;
} Launch;

// Strides of the result, in elements.
typedef struct {
    long set;
    long pattern;
    long stream_or_sample;
} Strides;

// A set is R, P and E. With SORTED_SETS, those of a task have one E, and its index in the result
// follows.
#define SET_WORDS (3 + SORTED_SETS)

// One parameter for the lane that begins with `set`. Lanes beyond the last set repeat it.
INLINE VALUE load_parameter(__global const int* parameter, uint set, Extents extents) {
    const int value = parameter[SET_WORDS * (ulong)min(set, extents.sets - 1)];
#if PAIRS
    // A larger one would be an accepted distance that takes all, or a penalty that is never paid.
    return min(value, 0x7bff) |
           min(parameter[SET_WORDS * (ulong)min(set + 1, extents.sets - 1)], 0x7bff) << 16;
#else
    return (VALUE)value;
#endif
}

INLINE Parameters load_parameters(__global const int* sets, uint first, Extents extents) {
    SPLIT(Values, VALUE) reward, penalty, accepted;
    FOR_LANES(lane, LANES) {
        const uint set = first + lane % SET_LANES * LANE_SETS;
        reward.lane[lane] = load_parameter(sets, set, extents);
        penalty.lane[lane] = load_parameter(sets + 1, set, extents);
        accepted.lane[lane] = load_parameter(sets + 2, set, extents);
    }
    const Parameters parameters = {reward.all, penalty.all, accepted.all};
    return parameters;
}

// Where each lane's segment begins in the samples, and how far this launch follows it.
typedef struct {
    long begin[SEGMENT_LANES];
    int end[SEGMENT_LANES];
} Reach;

INLINE void find_reach(__global const Segment* segments, uint first, Extents extents, Launch launch,
                       Reach* reach) {
    FOR_LANES(lane, SEGMENT_LANES) {
        const Segment segment = segments[min(first + lane, extents.segments - 1)];
        const bool idle =
            first + lane >= extents.segments || (launch.from < 0 && segment.opens_series);
        reach->begin[lane] = segment.begin;
        reach->end[lane] = idle ? launch.from : min(segment.length, launch.to);
    }
}

// Where the next lane ends after `at`; INT_MAX once all have ended.
INLINE int next_end(const Reach* reach, int at) {
    int stop = INT_MAX;
    FOR_LANES(lane, SEGMENT_LANES) {
        stop = reach->end[lane] > at ? min(stop, reach->end[lane]) : stop;
    }
    return stop;
}

// The score of one of a lane's sets, from the lane's bits.
INLINE int unbiased(int bits, int part) {
    return PAIRS ? (int)((uint)bits >> 16 * part & 0xffff) - 0x8000 : bits - as_int(ZERO_SCORE);
}

// What a task needs from tile to tile.
typedef struct {
    Template pattern;
    Parameters parameters;
    Reach reach;
    __global const int* streams;
    __global Uints* column;
    uint position;
    // The results of this template under the task's first set, or if sets are sorted under set 0.
    __global int* out;
    __global int* starts;
    Strides strides;
    // The task's first set, and how many remain from there.
    __global const int* first_set;
    int sets;
} Walker;

INLINE long set_offset(const Walker* walker, int set) {
    return (SORTED_SETS ? walker->first_set[SET_WORDS * set + 3] : set) * walker->strides.set;
}

// Where each work-item follows its own samples, narrow accesses would keep a GPU's cache busy.
#define USE_QUADS (LANES <= 4 && COLUMNS % 4 == 0 && !ACROSS_SETS)

// Stores a whole run whose first aligned value is the one at `lead`.
INLINE void store_quads(__global int* place, const int values[COLUMNS], int lead) {
    UNROLLED(x, COLUMNS) {
        if (x < lead || x >= lead + (COLUMNS - lead) / 4 * 4) {
            place[x] = values[x];
        } else if ((x - lead) % 4 == 0) {
            STORE_ALIGNED(int4, place + x,
                          (int4)(values[x], values[x + 1], values[x + 2], values[x + 3]));
        }
    }
}

INLINE void store_run(__global int* place, const int values[COLUMNS], int count) {
    if (USE_QUADS && count == COLUMNS) {
        // A case each keeps the indices constant, and so the values in registers.
        const uint past = MISALIGNMENT(place, 16);
        if (past < 4) {
            store_quads(place, values, 0);
        } else if (past < 8) {
            store_quads(place, values, 3);
        } else if (past < 12) {
            store_quads(place, values, 2);
        } else {
            store_quads(place, values, 1);
        }
        return;
    }
    UNROLLED(x, COLUMNS) {
        if (x < count) {
            place[x] = values[x];
        }
    }
}

INLINE void write_trace(const Walker* walker, int at, int width, const Cell row[COLUMNS]) {
    SPLIT(Ints, int) outputs[2][COLUMNS];
    UNROLLED(x, COLUMNS) {
        outputs[0][x].all = AS_INTS(row[x].score);
        outputs[1][x].all = AS_INTS(row[x].start);
    }
    FOR_LANES(matrix, LANES * LANE_SETS) {
        const int lane = matrix / LANE_SETS;
        const int set = matrix % TASK_SETS;
        if (set < walker->sets && at < walker->reach.end[lane % SEGMENT_LANES]) {
            const long first =
                set_offset(walker, set) + walker->reach.begin[lane % SEGMENT_LANES] + at;
            UNROLLED(output, 1 + STARTS) {
                int values[COLUMNS];
                UNROLLED(x, COLUMNS) {
                    const int bits = outputs[output][x].lane[lane];
                    values[x] = output == 0 ? unbiased(bits, matrix % LANE_SETS) : bits;
                }
                store_run((output == 0 ? walker->out : walker->starts) + first, values, width);
            }
        }
    }
}

#define LOADED_VALUES (SAMPLE_VECTORS * SET_LANES * CHANNELS)

// Fills the whole tile, whatever lies beyond a segment's end. Returns its first sample's number.
INLINE Uints load_tile(const Walker* walker, int at, Tile* tile) {
    // Apart from the tile, which could not stay in registers if its lanes were indexed.
    SPLIT(Samples, SAMPLE) seen[CHANNELS][SAMPLE_VECTORS];
    SPLIT(PER_SEGMENT(int), int) running;
    SPLIT(PER_SEGMENT(uint), uint) position;
    FOR_LANES(lane, SEGMENT_LANES) {
        const bool runs = SEGMENT_LANES == 1 || at < walker->reach.end[lane];
        const long sample = runs ? walker->reach.begin[lane] + at : 0;
        running.lane[lane] = runs ? -1 : 0;
        position.lane[lane] = walker->position + (uint)sample;
        __global const int* source = walker->streams + sample * CHANNELS;
        int values[LOADED_VALUES];
        if (USE_QUADS && MISALIGNMENT(source, 16) == 0) {
            UNROLLED(quad, LOADED_VALUES / 4) {
                vstore4(LOAD_ALIGNED(int4, source + 4 * quad), quad, values);
            }
        } else {
            UNROLLED(index, LOADED_VALUES) {
                values[index] = SEGMENT_LANES > 1 ? LOAD_LANE(int, source + index) : source[index];
            }
        }
        UNROLLED(index, LOADED_VALUES) {
            const int x = index / CHANNELS;
            seen[index % CHANNELS][x / SET_LANES].lane[lane + x % SET_LANES] =
                (SAMPLE)values[index];
        }
    }
    UNROLLED(channel, CHANNELS) {
        UNROLLED(index, SAMPLE_VECTORS) {
            tile->seen[channel][index] = seen[channel][index].all;
        }
    }
    tile->running = (Ints)running.all;
    return (Uints)position.all;
}

INLINE void advance_to_ends(const Walker* walker, int at) {
    for (int stop; (stop = next_end(&walker->reach, at)) != INT_MAX;) {
        while (at < stop) {
            Tile tile;
            const Uints position = load_tile(walker, at, &tile);
            const int width = walk_tile(&tile, stop - at, position, &walker->pattern,
                                        walker->parameters, walker->column);
            if (TRACE && at >= 0) {
                write_trace(walker, at, width, tile.row);
            }
            at += width;
        }
    }
}

INLINE void begin_column(const Walker* walker, __global const Uints* entry, Launch launch) {
    if (launch.begins == from_column) {
        return;
    }
#pragma unroll 1
    for (int y = 0; y < walker->pattern.length; ++y) {
        const int row = y * ROW_STEP;
        store_cell(walker->column + row,
                   launch.begins == from_entry ? load_cell(entry + row) : top_cell(0));
    }
}

// Writes the scores of the streams that end in this launch.
INLINE void write_scores(const Walker* walker, __global const Segment* segments, int count,
                         Launch launch) {
    const int bottom = (walker->pattern.length - 1) * ROW_STEP;
    SPLIT(Ints, int) scores = {AS_INTS(load_cell(walker->column + bottom).score)};
    FOR_LANES(matrix, LANES * LANE_SETS) {
        const int lane = matrix / LANE_SETS;
        const int set = matrix % TASK_SETS;
        const Segment segment = segments[min(lane % SEGMENT_LANES, count - 1)];
        if (set < walker->sets && lane % SEGMENT_LANES < count && segment.closes_series &&
            segment.length > launch.from && segment.length <= launch.to) {
            walker
                ->out[set_offset(walker, set) + segment.series * walker->strides.stream_or_sample] =
                unbiased(scores.lane[lane], matrix % LANE_SETS);
        }
    }
}

// Each work-item owns one slot of `columns` and takes every so-manyth task.
KERNEL void walk(__global const int* template_samples, __global const Segment* templates,
                 __global const int* stream_samples, __global const Segment* segments,
                 __global const int* sets, __global const VALUE* table, Extents extents,
                 Launch launch, __global Uints* columns, __global const Uints* entries,
                 __global const uint* stale, __global int* out, ulong out_offset,
                 __global int* starts, Strides strides) {
    const ulong slot = get_global_id(0);
    for (ulong index = launch.first_task + slot; index < launch.end_task;
         index += get_global_size(0)) {
        if (launch.check != 0 && stale[index] != launch.check) {
            continue;
        }
        const Task task = task_at(index, extents);
        const Segment pattern = templates[task.template_rank];
        const long first_out = (long)out_offset + (SORTED_SETS ? 0 : task.first_set) * strides.set +
                               pattern.series * strides.pattern;
        Walker walker;
        walker.pattern.samples = template_samples + pattern.begin * CHANNELS;
        walker.pattern.length = pattern.length;
        walker.pattern.table = table;
        walker.pattern.symbols = (int)launch.symbols;
        walker.parameters = load_parameters(sets, task.first_set, extents);
        find_reach(segments, task.first_segment, extents, launch, &walker.reach);
        walker.streams = stream_samples;
        walker.column = columns + column_offset(slot, extents);
        walker.position = launch.position;
        walker.out = out + first_out;
        walker.starts = starts + (STARTS ? first_out : 0);
        walker.strides = strides;
        walker.first_set = sets + SET_WORDS * (ulong)task.first_set;
        walker.sets = (int)(extents.sets - task.first_set);

        begin_column(&walker, entries + column_offset(slot, extents), launch);
        advance_to_ends(&walker, launch.from);
        if (!TRACE) {
            write_scores(&walker, segments + task.first_segment,
                         (int)(extents.segments - task.first_segment), launch);
        }
    }
}
