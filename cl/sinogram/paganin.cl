// Paganin's filter on whole projections: rows forward, columns forward and back, rows back. It is
// real and even, so two projections travel as the real and imaginary parts of one transform. Lanes
// are neighbouring rows, or neighbouring frequencies along x. Frequencies stay scrambled
// throughout.

#define ODD_FACTORS 1
#include "sinogram/fft_rows.cl"

// Each kernel reads across the lines that the one before wrote. So what lies between them is cut
// into strips, each 2^`strip_bits` entries wide and `lines` tall, which both sides reach in whole
// pieces. An entry holds LANES neighbours of one line.
typedef struct {
    long pair_step;
    int lines;
    int strip_bits;
} Strips;

INLINE long place_in(Strips strips, int pair, int line, int entry) {
    const long row = (long)(entry >> strips.strip_bits) * strips.lines + line;
    return pair * strips.pair_step + (row << strips.strip_bits) +
           (entry & ((1 << strips.strip_bits) - 1));
}

// Stores LANES values of LANES lines, which have been a line in each lane.
INLINE void store_across(__global Complex* target, Strips strips, Floats re[LANES],
                         Floats im[LANES], bool adding) {
    transpose_floats(re);
    transpose_floats(im);
    UNROLLED(line, LANES) {
        __global Complex* place = target + (line << strips.strip_bits);
        const Complex value = {re[line], im[line]};
        *place = adding ? plus(*place, value) : value;
    }
}

KERNEL void rows_forward(STACK(const float, in), __global Complex* spectra, Strips strips,
                         int projections, int rows, int width, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = (rows + LANES - 1) / LANES;
    FOR_JOBS(job, jobs) {
        const int row = (int)((uint)job % blocks) * LANES;
        const int pair = (int)((uint)job / blocks);
        const int partner = min(2 * pair + 1, projections - 1);
        const Rows real = {ROW(in, 2 * pair, row), in_steps.y, rows - row, width, 0};
        const Rows imaginary = {ROW(in, partner, row), in_steps.y, rows - row, width, 0};
        for (int part = 0; part < PARTS; ++part) {
            load_rows(fft, part, real, imaginary);
            transform_forward(fft);
            FOR_SHARE(entry, fft.count / LANES) {
                Floats re[LANES], im[LANES];
                UNROLLED(i, LANES) {
                    const Complex value = AT(fft, entry * LANES + i);
                    re[i] = value.re;
                    im[i] = value.im;
                }
                store_across(spectra + place_in(strips, pair, row, part * fft.count + entry),
                             strips, re, im, false);
            }
            SYNCHRONISE();
        }
    }
}

// Filters the `columns` of `spectra`, whose lines are rows, into `filtered`, whose lines are
// columns. The kept rows start at `skipped`. The tables hold each frequency's square; `strength` is
// (2 pi L)².
KERNEL void filter_columns(__global const Complex* spectra, Strips from, __global Complex* filtered,
                           Strips to, __global const float* squares_across,
                           __global const float* squares_down, float strength, float scale,
                           int rows, int skipped, int kept, int columns, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = columns / LANES;
    const int margin = (fft.length - kept) / 2;
    FOR_JOBS(job, jobs) {
        const int block = (int)((uint)job % blocks);
        const int pair = (int)((uint)job / blocks);
        __global const Complex* source = spectra + place_in(from, pair, 0, block);
        const Floats across = 1.0f + strength * FLOATS_AT(squares_across + block * LANES);
        for (int part = 0; part < PARTS; ++part) {
            LOAD_PART(fft, part, index,
                      source[clamp(index - margin + skipped, 0, rows - 1) << from.strip_bits]);
            transform_forward(fft);
            FOR_SHARE_UNROLLED(place, fft.count) {
                const Floats divisor = across + strength * squares_down[part * fft.count + place];
                AT(fft, place) = scaled(AT(fft, place), scale / divisor);
            }
            transform_back(fft);
            FOR_SHARE(entry, (kept + LANES - 1) / LANES) {
                Floats re[LANES], im[LANES];
                UNROLLED(i, LANES) {
                    // The margin is at least 8.
                    const Complex value = share_of_sample(fft, part, margin + entry * LANES + i);
                    re[i] = value.re;
                    im[i] = value.im;
                }
                store_across(filtered + place_in(to, pair, block * LANES, entry), to, re, im,
                             part > 0);
            }
            SYNCHRONISE();
        }
    }
}

KERNEL void rows_back(__global const Complex* filtered, Strips strips, STACK(float, out),
                      int projections, int rows, int width, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = (rows + LANES - 1) / LANES;
    FOR_JOBS(job, jobs) {
        const int block = (int)((uint)job % blocks);
        const int pair = (int)((uint)job / blocks);
        const int row = block * LANES;
        __global const Complex* source = filtered + place_in(strips, pair, 0, block);
        for (int part = 0; part < PARTS; ++part) {
            FOR_SHARE_UNROLLED(place, fft.count) {
                AT(fft, place) = source[(part * fft.count + place) << strips.strip_bits];
            }
            transform_back(fft);
            store_rows(fft, part, ROW(out, 2 * pair, row),
                       ROW(out, min(2 * pair + 1, projections - 1), row), out_steps.y, rows - row,
                       width);
            SYNCHRONISE();
        }
    }
}
