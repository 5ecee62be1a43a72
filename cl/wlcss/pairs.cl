// One step of the recurrence on lanes that hold two scores of 16 bits. Distances are below 0x7c00.
#include "wlcss/tasks.cl"

#if PAIRS && TARGET_PTX >= 90
// Hopper has one instruction for the maximum of three pairs. The rest is done on whole lanes.
INLINE uint next_pair(uint diagonal, uint up, uint left, uint distance, uint reward, uint penalty,
                      uint accepted) {
    uint best;
    __asm__("{ .reg .b32 t; max.u16x2 t, %1, %2; max.u16x2 %0, t, %3; }"
            : "=r"(best)
            : "r"(diagonal), "r"(up), "r"(left));
    // Left to itself, the compiler negates each distance and not the one penalty.
    uint next;
    __asm__("mad.lo.u32 %0, %1, %2, %3;" : "=r"(next) : "r"(distance), "r"(-penalty), "r"(best));
#if SORTED_SETS
    // All lanes share the comparison, and the addition takes the place of a selection.
    __asm__("{ .reg .pred p; setp.le.u32 p, %1, %2; @p add.u32 %0, %3, %4; }"
            : "+r"(next)
            : "r"(distance), "r"(accepted & 0xffff), "r"(diagonal), "r"(reward));
#else
    // There is no comparison of pairs of integers, but these compare as half-precision numbers do.
    uint miss;
    __asm__("{ .reg .b16 d, u; .reg .b32 t; mov.b32 {d, u}, %1; mov.b32 t, {d, d}; "
            "set.gt.u32.f16x2 %0, t, %2; }"
            : "=r"(miss)
            : "r"(distance), "r"(accepted));
    __asm__("lop3.b32 %0, %1, %0, %2, 0xca;" : "+r"(next) : "r"(miss), "r"(diagonal + reward));
#endif
    return next;
}

INLINE Values next_pairs(Values diagonal, Values up, Values left, int distance, Values reward,
                         Values penalty, Values accepted) {
    SPLIT(Values, uint) in[] = {{diagonal}, {up}, {left}, {reward}, {penalty}, {accepted}}, next;
    UNROLLED(at, LANES) {
        next.lane[at] = next_pair(in[0].lane[at], in[1].lane[at], in[2].lane[at], (uint)distance,
                                  in[3].lane[at], in[4].lane[at], in[5].lane[SORTED_SETS ? 0 : at]);
    }
    return next.all;
}
#elif PAIRS
#if LANES == 1
#define HALVED(name) name##2
#elif LANES == 2
#define HALVED(name) name##4
#elif LANES == 4
#define HALVED(name) name##8
#else
#define HALVED(name) name##16
#endif
#define HALVES HALVED(as_ushort)

INLINE Values next_pairs(Values diagonal, Values up, Values left, int distance, Values reward,
                         Values penalty, Values accepted) {
    const HALVED(ushort) best = max(max(HALVES(diagonal), HALVES(up)), HALVES(left));
    const HALVED(ushort) distances = (ushort)distance;
    const HALVED(short) miss = HALVED(as_short)(distances) > HALVED(as_short)(accepted);
    return AS_INTS(miss ? best - HALVES(penalty) * distances : HALVES(diagonal) + HALVES(reward));
}
#endif
