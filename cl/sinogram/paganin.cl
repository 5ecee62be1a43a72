// Paganin's filter on whole projections: rows forward, columns forward and back, rows back. It is
// real and even, so two projections travel as the real and imaginary parts of one transform. Lanes
// are neighbouring rows, or neighbouring frequencies along x. Frequencies stay scrambled
// throughout.

#define ODD_FACTORS 1
#include "sinogram/fft.cl"

// Lanes past `lanes` repeat the last.
INLINE Complex load_neighbours(__global const float2* numbers, int lanes) {
    Lanes re;
    Lanes im;
    UNROLLED(lane, LANES) {
        const float2 number = numbers[lane == 0 ? 0 : min(lane, lanes - 1)];
        re.lane[lane] = number.x;
        im.lane[lane] = number.y;
    }
    return (Complex){re.all, im.all};
}

INLINE void store_apart(__global float2* numbers, long lane_step, int lanes, Complex value,
                        bool adding) {
    const Lanes re = {value.re};
    const Lanes im = {value.im};
    UNROLLED(lane, LANES) {
        if (lane == 0 || lane < lanes) {
            const float2 earlier = adding ? numbers[lane * lane_step] : 0.0f;
            numbers[lane * lane_step] = earlier + (float2)(re.lane[lane], im.lane[lane]);
        }
    }
}

// `spectra` is (pairs, rows, length).
KERNEL void rows_forward(STACK(const float, in), __global float2* spectra, int projections,
                         int rows, int width, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = (rows + LANES - 1) / LANES;
    const int margin = (length - width) / 2;
    FOR_JOBS(job, jobs) {
        const int row = (int)((uint)job % blocks) * LANES;
        const int pair = (int)((uint)job / blocks);
        __global const float* first = ROW(in, 2 * pair, row);
        __global const float* second = ROW(in, min(2 * pair + 1, projections - 1), row);
        __global float2* spectrum = spectra + ((long)pair * rows + row) * length;
        for (int part = 0; part < PARTS; ++part) {
            LOAD_PART(fft, part, index,
                      load_pair(first + clamp(index - margin, 0, width - 1),
                                second + clamp(index - margin, 0, width - 1), in_steps.y,
                                rows - row));
            transform_forward(fft);
            FOR_SHARE(place, fft.count) {
                store_apart(spectrum + part * fft.count + place, length, rows - row, AT(fft, place),
                            false);
            }
            SYNCHRONISE();
        }
    }
}

// Filters the `columns` of `spectra` into `filtered`, which is (pairs, columns, kept). The kept
// rows start at `skipped`. The tables hold each frequency's square; `strength` is (2 pi L)².
KERNEL void filter_columns(__global const float2* spectra, __global float2* filtered,
                           __global const float* squares_across, __global const float* squares_down,
                           float strength, float scale, int rows, int skipped, int kept,
                           int columns, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = columns / LANES;
    const int margin = (length - kept) / 2;
    FOR_JOBS(job, jobs) {
        const int column = (int)((uint)job % blocks) * LANES;
        const long pair = (uint)job / blocks;
        __global const float2* source = spectra + pair * rows * columns + column;
        __global float2* target = filtered + (pair * columns + column) * kept;
        const Floats across = 1.0f + strength * FLOATS_AT(squares_across + column);
        for (int part = 0; part < PARTS; ++part) {
            LOAD_PART(fft, part, index,
                      load_neighbours(source + (long)clamp(index - margin + skipped, 0, rows - 1) *
                                                   columns,
                                      LANES));
            transform_forward(fft);
            FOR_SHARE_UNROLLED(place, fft.count) {
                const Floats divisor = across + strength * squares_down[part * fft.count + place];
                AT(fft, place) = scaled(AT(fft, place), scale / divisor);
            }
            transform_back(fft);
            FOR_SHARE(row, kept) {
                store_apart(target + row, kept, LANES, share_of_sample(fft, part, margin + row),
                            part > 0);
            }
            SYNCHRONISE();
        }
    }
}

KERNEL void rows_back(__global const float2* filtered, STACK(float, out), int projections, int rows,
                      int width, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = (rows + LANES - 1) / LANES;
    FOR_JOBS(job, jobs) {
        const int row = (int)((uint)job % blocks) * LANES;
        const int pair = (int)((uint)job / blocks);
        __global const float2* source = filtered + (long)pair * length * rows + row;
        for (int part = 0; part < PARTS; ++part) {
            FOR_SHARE_UNROLLED(place, fft.count) {
                AT(fft, place) =
                    load_neighbours(source + (long)(part * fft.count + place) * rows, rows - row);
            }
            transform_back(fft);
            store_rows(fft, part, (length - width) / 2, ROW(out, 2 * pair, row),
                       ROW(out, min(2 * pair + 1, projections - 1), row), out_steps.y, rows - row,
                       width);
            SYNCHRONISE();
        }
    }
}
