// A work-item scores one template in LANES matrices at once, one in each lane of its vectors: under
// several parameter sets if ACROSS_SETS, which share each distance, else against several segments
// of the streams. That is a task. Tasks count through the sets, then segments, then templates.
#include "common/lanes.cl"

#if ACROSS_SETS
#define SET_LANES LANES
#define SEGMENT_LANES 1
#define PER_SEGMENT(type) type
#else
#define SET_LANES 1
#define SEGMENT_LANES LANES
#define PER_SEGMENT(type) LANED(type)
#endif

// With PAIRS, which is always across sets, a lane holds two sets' scores in 16 bits each.
#define LANE_SETS (1 + PAIRS)
#define TASK_SETS (SET_LANES * LANE_SETS)

// A GPU's few lanes must stay in registers. Unrolling a CPU's many would only slow the build.
#if LANES <= 4
#define FOR_LANES UNROLLED
#else
#define FOR_LANES(index, count) _Pragma("unroll 1") for (int index = 0; index < (count); ++index)
#endif

// Scores are floats where the host has shown that to be exact. A bias keeps those between 2^23
// and 2^24, where their bits count in step with them, so an integer maximum serves for both types.
#if FLOAT_SCORES
#define VALUE float
#define ZERO_SCORE 0x1.8p23f
#elif PAIRS
// Biased too, so that a sum of whole lanes never carries from one half into the other.
#define VALUE int
#define ZERO_SCORE as_int(0x80008000u)
#else
#define VALUE int
#define ZERO_SCORE 0
#endif

typedef LANED(VALUE) Values;

// A template, a stream or a piece of one; as in src/wlcss/segments.hpp.
typedef struct {
    long begin;
    int length;
    int series;
    int opens_series;
    int closes_series;
} Segment;

// As in src/wlcss/walk_plan.hpp.
typedef struct {
    uint sets;
    uint segments;
    uint longest_template;
} Extents;

typedef struct {
    uint first_set;
    uint first_segment;
    uint template_rank;
} Task;

INLINE uint set_blocks(Extents extents) {
    return (extents.sets + TASK_SETS - 1) / TASK_SETS;
}

INLINE uint segment_blocks(Extents extents) {
    return (extents.segments + SEGMENT_LANES - 1) / SEGMENT_LANES;
}

INLINE Task task_at(ulong index, Extents extents) {
    const ulong pair = index / set_blocks(extents);
    Task task;
    task.template_rank = (uint)(pair / segment_blocks(extents));
    task.first_set = (uint)(index - pair * set_blocks(extents)) * TASK_SETS;
    task.first_segment =
        ((uint)pair - task.template_rank * segment_blocks(extents)) * SEGMENT_LANES;
    return task;
}

// Each slot of a column buffer holds one task's column: for each row the scores, and with STARTS
// the samples at which their paths began. INTERLEAVE slots alternate, for coalesced access.
#define ROW_STEP ((1 + STARTS) * INTERLEAVE)

INLINE ulong column_offset(ulong slot, Extents extents) {
    const ulong block = (ulong)extents.longest_template * ROW_STEP;
    return slot / INTERLEAVE * block + slot % INTERLEAVE;
}
