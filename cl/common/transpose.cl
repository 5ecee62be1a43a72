// Exchanges the lanes and the vectors of a square, for 1, 4 or 8 LANES.

#include "common/lanes.cl"

INLINE void transpose(Ints square[LANES]) {
#if LANES == 8
    // In the order that AVX does with one instruction for each.
    int8 pairs[8], fours[8];
    UNROLLED(pair, 4) {
        const int8 a = square[2 * pair], b = square[2 * pair + 1];
        pairs[2 * pair] = (int8)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
        pairs[2 * pair + 1] = (int8)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
    }
    UNROLLED(pair, 4) {
        const int8 a = pairs[pair / 2 * 4 + pair % 2], b = pairs[pair / 2 * 4 + pair % 2 + 2];
        fours[2 * pair] = (int8)(a.s01, b.s01, a.s45, b.s45);
        fours[2 * pair + 1] = (int8)(a.s23, b.s23, a.s67, b.s67);
    }
    UNROLLED(row, 4) {
        square[row] = (int8)(fours[row].lo, fours[row + 4].lo);
        square[row + 4] = (int8)(fours[row].hi, fours[row + 4].hi);
    }
#elif LANES == 4
    const int4 a = square[0], b = square[1], c = square[2], d = square[3];
    square[0] = (int4)(a.x, b.x, c.x, d.x);
    square[1] = (int4)(a.y, b.y, c.y, d.y);
    square[2] = (int4)(a.z, b.z, c.z, d.z);
    square[3] = (int4)(a.w, b.w, c.w, d.w);
#endif
}

INLINE void transpose_floats(Floats square[LANES]) {
    Ints bits[LANES];
    UNROLLED(i, LANES) {
        bits[i] = AS_INTS(square[i]);
    }
    transpose(bits);
    UNROLLED(i, LANES) {
        square[i] = AS_FLOATS(bits[i]);
    }
}
