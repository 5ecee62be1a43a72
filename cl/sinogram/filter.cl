// Filters rows through an FFT. The filter is real and even, so two angles travel as the real and
// imaginary parts of one transform; lanes are slices.

#define ODD_FACTORS 0
#include "sinogram/fft_rows.cl"

// `response` is in the order in which the transform leaves the frequencies, part after part.
KERNEL void filter(STACK(const float, in), STACK(float, out), __global const float* response,
                   int slices, int angles, int width, FFT_PARAMETERS) {
    const Fft fft = OWN_FFT;
    const uint blocks = (slices + LANES - 1) / LANES;
    FOR_JOBS(job, jobs) {
        const int slice = (int)(job % blocks) * LANES;
        const int angle = (int)(job / blocks) * 2;
        const int partner = min(angle + 1, angles - 1);
        const Rows real = {ROW(in, slice, angle), in_steps.x, slices - slice, width, 0};
        const Rows imaginary = {ROW(in, slice, partner), in_steps.x, slices - slice, width, 0};
        for (int part = 0; part < PARTS; ++part) {
            load_rows(fft, part, real, imaginary);
            transform_forward(fft);
            FOR_SHARE_UNROLLED(place, fft.count) {
                AT(fft, place) = scaled(AT(fft, place), response[part * fft.count + place]);
            }
            transform_back(fft);
            store_rows(fft, part, ROW(out, slice, angle), ROW(out, slice, partner), out_steps.x,
                       slices - slice, width);
            SYNCHRONISE();
        }
    }
}
