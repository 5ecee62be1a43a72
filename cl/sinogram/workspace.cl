// For kernels in which a work-group holds a whole row or column: in local memory where it fits
// (IN_LOCAL), else in the group's own part of a global buffer. Groups take the jobs in turn.

#include "sinogram/stack.cl"

#if IN_LOCAL
#define SHARED __local
#define OWN_PART(workspace, count) (workspace)
#else
#define SHARED __global
#define OWN_PART(workspace, count) ((workspace) + get_group_id(0) * (ulong)(count))
#endif

// `jobs` is the range [x, y).
#define FOR_JOBS(job, jobs)                                                                        \
    for (ulong job = (jobs).x + get_group_id(0); job < (jobs).y; job += get_num_groups(0))

// Shares a loop among the work-items of the group.
#define FOR_SHARE(index, count) for (int index = get_local_id(0); index < (count); index += GROUP_X)

// The same for a loop of loads, several of which a GPU then has in flight.
#if GROUP_X > 1
#define FOR_SHARE_UNROLLED(index, count) _Pragma("unroll 4") FOR_SHARE(index, count)
#else
#define FOR_SHARE_UNROLLED FOR_SHARE
#endif
