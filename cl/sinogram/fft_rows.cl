// Moves real rows into and out of a transform, two at a time as its real and imaginary parts. Each
// lane has rows of its own, so squares of LANES x LANES are transposed on the way.

#include "sinogram/fft.cl"

// A row lies in the middle of the transform's length, between copies of its ends.
typedef struct {
    __global const float* first;
    // Lanes past `lanes` repeat the last.
    long lane_step;
    int lanes;
    int width;
    // The signal starts so far into that, and wraps round. Its length is then a power of two.
    int turn;
} Rows;

INLINE int column_at(Fft fft, Rows rows, int index) {
    const int place = rows.turn == 0 ? index : (index + rows.turn) & (fft.length - 1);
    return clamp(place - (fft.length - rows.width) / 2, 0, rows.width - 1);
}

#if LANES == 1

INLINE void load_rows(Fft fft, int part, Rows real, Rows imaginary) {
    LOAD_PART(fft, part, index,
              ((Complex){real.first[column_at(fft, real, index)],
                         imaginary.first[column_at(fft, imaginary, index)]}));
}

#else

INLINE Floats load_column(Rows rows, int x) {
    Lanes values;
    UNROLLED(lane, LANES) {
        values.lane[lane] =
            LOAD_LANE(float, rows.first + min(lane, rows.lanes - 1) * rows.lane_step + x);
    }
    return values.all;
}

// Fills the real (0) or imaginary (1) side of the entries from `index` on.
INLINE void load_square(Fft fft, Rows rows, int index, int side) {
#define SIDE_AT(place) ((SHARED Floats*)&AT(fft, place))[side]
    const int count = min(LANES, fft.count);
    const int x = column_at(fft, rows, index);
    const int last = column_at(fft, rows, index + count - 1);
    if (last - x == LANES - 1) {
        Floats square[LANES];
        UNROLLED(lane, LANES) {
            square[lane] = FLOATS_AT(rows.first + min(lane, rows.lanes - 1) * rows.lane_step + x);
        }
        transpose_floats(square);
        UNROLLED(i, LANES) {
            SIDE_AT(index + i) = square[i];
        }
    } else if (last == x && count == LANES) {
        const Floats end = load_column(rows, x);
        UNROLLED(i, LANES) {
            SIDE_AT(index + i) = end;
        }
    } else {
#pragma unroll 1
        for (int i = 0; i < count; ++i) {
            SIDE_AT(index + i) = load_column(rows, column_at(fft, rows, index + i));
        }
    }
}

// A signal with lanes has one part.
INLINE void load_rows(Fft fft, int part, Rows real, Rows imaginary) {
    FOR_SHARE(square, (fft.count + LANES - 1) / LANES) {
        load_square(fft, real, square * LANES, 0);
        load_square(fft, imaginary, square * LANES, 1);
    }
}

#endif

// After transform_back. A later part adds to the earlier one. The two rows may be one, which then
// takes the real part.
INLINE void store_rows(Fft fft, int part, __global float* first, __global float* second,
                       long lane_step, int lanes, int width) {
    FOR_SHARE(square, (width + LANES - 1) / LANES) {
        const int x = square * LANES;
        Floats re[LANES], im[LANES];
        UNROLLED(i, LANES) {
            const int column = i == 0 ? x : min(x + i, width - 1);
            const Complex value = share_of_sample(fft, part, (fft.length - width) / 2 + column);
            re[i] = part > 0 ? value.re + first[column] : value.re;
            im[i] = part > 0 ? value.im + second[column] : value.im;
        }
        store_square(second + x, lane_step, lanes, width - x, im);
        store_square(first + x, lane_step, lanes, width - x, re);
    }
}
