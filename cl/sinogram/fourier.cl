// The transforms of Fourier reconstruction, before and after gridding.cl. Slices are real, so only
// half of each spectrum is kept, and two rows share a transform. A plane holds LANES slices.

#define ODD_FACTORS 1
#include "sinogram/fft_rows.cl"

// exp(i phase) for a phase within a quarter turn, to 4e-6.
INLINE float2 small_turn(float phase) {
    const float square = phase * phase;
    float2 turn = 1.0f;
    UNROLLED(step, 5) {
        const float power = (float)(10 - 2 * step);
        const float2 shrink = (float2)(1.0f / (power * (power - 1)), 1.0f / (power * (power + 1)));
        turn = fma(turn, -square * shrink, 1.0f);
    }
    return (float2)(turn.x, turn.y * phase);
}

// Matches Shift on the host. The centre of the grid falls on column `whole` + `phase` x length /
// (2 pi) of the padded row.
typedef struct {
    int whole;
    float phase;
    float weight;
} Shift;

INLINE Complex weighed(Complex value, Shift shift, int frequency, float response) {
    return turned(value, small_turn(shift.phase * (float)frequency) * (response * shift.weight));
}

// The filtered spectrum of each row: `spectra` is (planes, angles, length / 2).
KERNEL void row_spectra(STACK(const float, in), __global Complex* spectra,
                        __global const Shift* shifts, __global const float* response,
                        __global const int* places, int slices, int angles, int width,
                        FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const int length = fft.length;
    const uint pairs = (angles + 1) / 2;
    FOR_JOBS(job, jobs) {
        const int angle = (int)((uint)job % pairs) * 2;
        const int plane = (int)((uint)job / pairs);
        const int partner = min(angle + 1, angles - 1);
        const int slice = plane * LANES;
        const Shift own = shifts[angle];
        const Shift other = shifts[partner];
        __global Complex* target = spectra + (long)plane * angles * (length / 2);
        const Rows real = {ROW(in, slice, angle), in_steps.x, slices - slice, width, own.whole};
        const Rows imaginary = {ROW(in, slice, partner), in_steps.x, slices - slice, width,
                                other.whole};
        for (int part = 0; part < PARTS; ++part) {
            load_rows(fft, part, real, imaginary);
            transform_forward(fft);
            FOR_SHARE(step, fft.count / 2) {
                const int k = step * PARTS + part;
                const Complex ahead = at_frequency(fft, places, k);
                const Complex behind = conjugate(at_frequency(fft, places, length - k));
                target[(long)partner * (length / 2) + k] =
                    weighed(times_i(minus(behind, ahead)), other, k, response[k]);
                target[(long)angle * (length / 2) + k] =
                    weighed(plus(ahead, behind), own, k, response[k]);
            }
            SYNCHRONISE();
        }
    }
}

// The inverse transform at `offset` from the grid's centre is the forward one at its negative.
INLINE int frequency_for(int offset, int length) {
    return offset > 0 ? length - offset : -offset;
}

// The first of the pixels from `offset` on that this part gives. They are PARTS apart.
INLINE int first_of_part(int part, int offset) {
    return (part - offset) & (PARTS - 1);
}

// Takes a band of the grid, (planes, columns, length), to rows `top` onwards of the slice, in
// `mixed`, which is (planes, length / 2 + 1, height). `top` counts from the grid's centre.
KERNEL void grid_columns(__global const Complex* grid, __global Complex* mixed,
                         __global const int* places, int first_column, uint columns, int top,
                         int height, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const int length = fft.length;
    FOR_JOBS(job, jobs) {
        const long plane = (uint)job / columns;
        const int column = first_column + (int)((uint)job % columns);
        __global const Complex* source = grid + job * length;
        __global Complex* target = mixed + (plane * (length / 2 + 1) + column) * height;
        for (int part = 0; part < PARTS; ++part) {
            LOAD_PART(fft, part, index, source[index]);
            transform_forward(fft);
            const int first = first_of_part(part, top);
            FOR_SHARE_UNROLLED(step, (height - first + PARTS - 1) / PARTS) {
                const int y = first + step * PARTS;
                target[y] = at_frequency(fft, places, frequency_for(top + y, length));
            }
            SYNCHRONISE();
        }
    }
}

typedef struct __attribute__((aligned(2 * sizeof(Complex)))) {
    Complex upper;
    Complex lower;
} RowPair;

// The spectrum of upper + i lower, from the half that is kept.
INLINE Complex paired_rows(__global const RowPair* rows, long step, int index, int length) {
    const bool kept = 2 * index <= length;
    const RowPair pair = rows[(kept ? index : length - index) * step];
    const float side = kept ? 1.0f : -1.0f;
    return (Complex){pair.upper.re - side * pair.lower.im, side * pair.upper.im + pair.lower.re};
}

// `mixed` has `pairs` of rows, which are rows `skipped` onwards of `out`; that may be -1. `gains`
// undo the gridding window. `corner` is the first pixel's place in them, and `centre` the grid's.
KERNEL void slice_rows(__global const RowPair* mixed, STACK(float, out),
                       __global const float* gains, __global const int* places, int2 corner,
                       int centre, int2 size, int skipped, uint pairs, int slices, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const int length = fft.length;
    FOR_JOBS(job, jobs) {
        const int pair = (int)((uint)job % pairs);
        const int plane = (int)((uint)job / pairs);
        const int slice = plane * LANES;
        __global const RowPair* source = mixed + (long)plane * (length / 2 + 1) * pairs + pair;
        const int upper = max(2 * pair + skipped, 0);
        const int lower = min(2 * pair + skipped + 1, size.y - 1);
        for (int part = 0; part < PARTS; ++part) {
            LOAD_PART(fft, part, index, paired_rows(source, pairs, index, length));
            transform_forward(fft);
            const int first = first_of_part(part, corner.x - centre);
            FOR_SHARE(step, (size.x - first + PARTS * LANES - 1) / (PARTS * LANES)) {
                const int left = first + step * PARTS * LANES;
                Floats re[LANES], im[LANES];
                UNROLLED(i, LANES) {
                    const int x = corner.x + (i == 0 ? left : min(left + i, size.x - 1));
                    const Complex value =
                        at_frequency(fft, places, frequency_for(x - centre, length));
                    re[i] = (2 * pair + skipped < 0 ? value.im : value.re) *
                            (gains[x] * gains[corner.y + upper]);
                    im[i] = value.im * (gains[x] * gains[corner.y + lower]);
                }
                store_square(ROW(out, slice, lower) + left, out_steps.x, slices - slice,
                             size.x - left, im);
                store_square(ROW(out, slice, upper) + left, out_steps.x, slices - slice,
                             size.x - left, re);
            }
            SYNCHRONISE();
        }
    }
}
