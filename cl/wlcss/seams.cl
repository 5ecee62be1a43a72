// The joins between the pieces of a stream. Here a task's slot is its index.
#include "wlcss/tasks.cl"

// One lane's column in a buffer of scalars: where it begins, and the step between its entries.
#define ENTRY_STEP ((ulong)INTERLEAVE * LANES)

INLINE ulong lane_column(ulong task, uint lane, Extents extents) {
    return column_offset(task, extents) * LANES + lane;
}

// The same for a segment in the lane `set_lane` of a task's block of sets.
INLINE ulong segment_column(Task task, uint segment, uint set_lane, Extents extents) {
    const ulong pair =
        (ulong)task.template_rank * segment_blocks(extents) + segment / SEGMENT_LANES;
    return lane_column(pair * set_blocks(extents) + task.first_set / TASK_SETS,
                       set_lane + segment % SEGMENT_LANES, extents);
}

// Gives each stream's first piece its true column: zeros, or with STARTS the carried one.
KERNEL void open_streams(__global const Segment* templates, __global const Segment* segments,
                         Extents extents, ulong lanes, __global const uint* carried,
                         __global uint* entries) {
    const ulong index = get_global_id(0);
    const Task task = task_at(index / LANES, extents);
    const uint segment = task.first_segment + index % SEGMENT_LANES;
    if (index >= lanes || segment >= extents.segments || !segments[segment].opens_series) {
        return;
    }
    const Segment pattern = templates[task.template_rank];
    __global uint* entry = entries + lane_column(index / LANES, index % LANES, extents);
    for (int y = 0; y < pattern.length * (1 + STARTS); ++y) {
        entry[y * ENTRY_STEP] = STARTS ? carried[2 * pattern.begin + y] : as_uint(ZERO_SCORE);
    }
}

// Where a piece was entered with another column than the one its predecessor ended with, corrects
// that and writes `check` to the task's place in `stale` and to the place after the last task.
KERNEL void check_seams(__global const Segment* templates, __global const Segment* segments,
                        Extents extents, ulong lanes, __global const uint* columns,
                        __global uint* entries, __global uint* stale, uint check) {
    const ulong index = get_global_id(0);
    const Task task = task_at(index / LANES, extents);
    const uint segment = task.first_segment + index % SEGMENT_LANES;
    if (index >= lanes || segment >= extents.segments || segments[segment].opens_series) {
        return;
    }
    __global const uint* ended =
        columns + segment_column(task, segment - 1, index % SET_LANES, extents);
    __global uint* entry = entries + lane_column(index / LANES, index % LANES, extents);
    const int count = templates[task.template_rank].length * (1 + STARTS);
    uint differences = 0;
    for (int y = 0; y < count; ++y) {
        differences |= entry[y * ENTRY_STEP] ^ ended[y * ENTRY_STEP];
    }
    if (differences != 0) {
        for (int y = 0; y < count; ++y) {
            entry[y * ENTRY_STEP] = ended[y * ENTRY_STEP];
        }
        atomic_xchg(stale + index / LANES, check);
        atomic_xchg(stale + lanes / LANES, check);
    }
}

// Keeps the last piece's column of scores and starts for the next call.
KERNEL void carry_columns(__global const Segment* templates, Extents extents,
                          __global const uint* columns, __global uint* carried) {
    const Task task = {0, 0, (uint)get_global_id(1)};
    const Segment pattern = templates[task.template_rank];
    const int y = (int)get_global_id(0);
    if (y < 2 * pattern.length) {
        carried[2 * pattern.begin + y] =
            columns[segment_column(task, extents.segments - 1, 0, extents) + y * ENTRY_STEP];
    }
}
