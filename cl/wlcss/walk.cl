// Walks tasks along their segments, tile by tile, and writes their scores or traces.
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

// Lanes beyond the last set repeat it.
INLINE Parameters load_parameters(__global const int* sets, uint first, Extents extents) {
    SPLIT(Values, VALUE) reward, penalty, accepted;
    UNROLLED_FOR(lane, LANES) {
        __global const int* set = sets + 3 * (ulong)min(first + lane % SET_LANES, extents.sets - 1);
        reward.lane[lane] = (VALUE)set[0];
        penalty.lane[lane] = (VALUE)set[1];
        accepted.lane[lane] = (VALUE)set[2];
    }
    const Parameters parameters = {reward.all, penalty.all, accepted.all};
    return parameters;
}

// Where each lane's segment begins in the samples, and how far this launch follows it.
typedef struct {
    long begin[SEGMENT_LANES];
    int end[SEGMENT_LANES];
} Reach;

INLINE Reach reach_of(__global const Segment* segments, uint first, Extents extents,
                      Launch launch) {
    Reach reach;
    UNROLLED_FOR(lane, SEGMENT_LANES) {
        const Segment segment = segments[min(first + lane, extents.segments - 1)];
        const bool idle =
            first + lane >= extents.segments || (launch.from < 0 && segment.opens_series);
        reach.begin[lane] = segment.begin;
        reach.end[lane] = idle ? launch.from : min(segment.length, launch.to);
    }
    return reach;
}

// The samples from `at` up to the next end of a lane; 0 once all have ended.
INLINE int common_run(const Reach* reach, int at) {
    int stop = INT_MAX;
    UNROLLED_FOR(lane, SEGMENT_LANES) {
        stop = reach->end[lane] > at ? min(stop, reach->end[lane]) : stop;
    }
    return stop == INT_MAX ? 0 : stop - at;
}

INLINE int score_in_lane(Values scores, int lane) {
    SPLIT(Values, VALUE) split = {scores};
    return (int)(split.lane[lane] - ZERO_SCORE);
}

// What a task needs from tile to tile.
typedef struct {
    Template pattern;
    Parameters parameters;
    Reach reach;
    __global const int* streams;
    __global Words* column;
    uint position;
    // The results of this template under the first set, and how many sets remain from there.
    __global int* out;
    __global uint* starts;
    Strides strides;
    int sets;
} Walker;

INLINE void write_trace(const Walker* walker, int at, int width, const Cell row[COLUMNS]) {
    UNROLLED_FOR(lane, LANES) {
        const int set = lane % SET_LANES;
        if (set < walker->sets && at < walker->reach.end[lane % SEGMENT_LANES]) {
            const long first =
                set * walker->strides.set + walker->reach.begin[lane % SEGMENT_LANES] + at;
            UNROLLED_FOR(x, COLUMNS) {
                if (x < width) {
                    walker->out[first + x] = score_in_lane(row[x].score, lane);
#if STARTS
                    SPLIT(Words, uint) starts = {row[x].start};
                    walker->starts[first + x] = starts.lane[lane];
#endif
                }
            }
        }
    }
}

INLINE void advance(const Walker* walker, int at, int width) {
    SPLIT(PER_SEGMENT(int), int) running;
    SPLIT(PER_SEGMENT(uint), uint) position;
    __global const int* source[SEGMENT_LANES];
    UNROLLED_FOR(lane, SEGMENT_LANES) {
        // A lane that has ended reads the first samples, which are sure to exist.
        const bool runs = SEGMENT_LANES == 1 || at < walker->reach.end[lane];
        const long sample = runs ? walker->reach.begin[lane] + at : 0;
        running.lane[lane] = runs ? -1 : 0;
        position.lane[lane] = walker->position + (uint)sample;
        source[lane] = walker->streams + sample * CHANNELS;
    }
    Tile tile;
    tile.width = width;
    tile.running = (LANES_OF(int))running.all;
    UNROLLED_FOR(x, COLUMNS) {
        UNROLLED_FOR(channel, CHANNELS) {
            SPLIT(Samples, SAMPLE) samples;
            UNROLLED_FOR(lane, SEGMENT_LANES) {
                samples.lane[lane] = x < width ? (SAMPLE)source[lane][x * CHANNELS + channel] : 0;
            }
            tile.seen[x][channel] = samples.all;
        }
    }
    walk_tile(&tile, &walker->pattern, walker->parameters, (Words)position.all, walker->column);
    if (TRACE && at >= 0) {
        write_trace(walker, at, width, tile.row);
    }
}

// Only the last few samples take a tile whose width is unknown to the compiler, which is slower.
#define NARROW (COLUMNS < 8 ? COLUMNS : 8)

INLINE void advance_to_ends(const Walker* walker, int at) {
    for (int run; (run = common_run(&walker->reach, at)) > 0;) {
        for (; run >= COLUMNS; run -= COLUMNS, at += COLUMNS) {
            advance(walker, at, COLUMNS);
        }
        for (; COLUMNS > NARROW && run >= NARROW; run -= NARROW, at += NARROW) {
            advance(walker, at, NARROW);
        }
        if (run > 0) {
            advance(walker, at, run % NARROW);
            at += run;
        }
    }
}

INLINE void begin_column(const Walker* walker, __global const Words* entry, Launch launch) {
    if (launch.begins == from_column) {
        return;
    }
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
    const Values scores = load_cell(walker->column + bottom).score;
    UNROLLED_FOR(lane, LANES) {
        const int set = lane % SET_LANES;
        const Segment segment = segments[min(lane % SEGMENT_LANES, count - 1)];
        if (set < walker->sets && lane % SEGMENT_LANES < count && segment.closes_series &&
            segment.length > launch.from && segment.length <= launch.to) {
            walker->out[set * walker->strides.set +
                        segment.series * walker->strides.stream_or_sample] =
                score_in_lane(scores, lane);
        }
    }
}

// Each work-item owns one slot of `columns` and takes every so-manyth task.
KERNEL void walk(__global const int* template_samples, __global const Segment* templates,
                 __global const int* stream_samples, __global const Segment* segments,
                 __global const int* sets, __global const int* table, Extents extents,
                 Launch launch, __global Words* columns, __global const Words* entries,
                 __global const uint* stale, __global int* out, ulong out_offset,
                 __global uint* starts, Strides strides) {
    const ulong slot = get_global_id(0);
    for (ulong index = launch.first_task + slot; index < launch.end_task;
         index += get_global_size(0)) {
        if (launch.check != 0 && stale[index] != launch.check) {
            continue;
        }
        const Task task = task_at(index, extents);
        const Segment pattern = templates[task.template_rank];
        const long first_out =
            (long)out_offset + task.first_set * strides.set + pattern.series * strides.pattern;
        Walker walker;
        walker.pattern.samples = template_samples + pattern.begin * CHANNELS;
        walker.pattern.length = pattern.length;
        walker.pattern.table = table;
        walker.pattern.symbols = (int)launch.symbols;
        walker.parameters = load_parameters(sets, task.first_set, extents);
        walker.reach = reach_of(segments, task.first_segment, extents, launch);
        walker.streams = stream_samples;
        walker.column = columns + column_offset(slot, extents);
        walker.position = launch.position;
        walker.out = out + first_out;
        walker.starts = starts + (STARTS ? first_out : 0);
        walker.strides = strides;
        walker.sets = (int)(extents.sets - task.first_set);

        begin_column(&walker, entries + column_offset(slot, extents), launch);
        advance_to_ends(&walker, launch.from);
        if (!TRACE) {
            write_scores(&walker, segments + task.first_segment,
                         (int)(extents.segments - task.first_segment), launch);
        }
    }
}
