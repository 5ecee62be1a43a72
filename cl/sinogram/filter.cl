// Filters rows through an FFT. The filter is real and even, so two angles travel as the real and
// imaginary parts of one transform; lanes are slices. The forward passes leave the spectrum in
// bit-reversed order and the inverse ones start from it, so nothing is ever reordered.

// A slice must come out the same whatever LANES is.
#pragma OPENCL FP_CONTRACT OFF

#include "sinogram/complex.cl"
#include "sinogram/workspace.cl"

// Spreads the short strides of the last passes over the banks of local memory.
#define AT(index) signal[LANES > 1 ? (index) : (index) ^ (((index) >> 4 & 3) * 5)]

INLINE void butterfly(Complex* a, Complex* b) {
    const Complex sum = plus(*a, *b);
    *b = minus(*a, *b);
    *a = sum;
}

INLINE void forward_of_four(Complex v[4]) {
    butterfly(&v[0], &v[2]);
    butterfly(&v[3], &v[1]);
    const Complex odd = times_i(v[1]);
    v[1] = v[3];
    v[3] = odd;
    butterfly(&v[0], &v[1]);
    butterfly(&v[2], &v[3]);
}

INLINE void inverse_of_four(Complex v[4]) {
    butterfly(&v[0], &v[1]);
    butterfly(&v[2], &v[3]);
    v[3] = times_i(v[3]);
    butterfly(&v[0], &v[2]);
    butterfly(&v[1], &v[3]);
}

// roots[h + k] is exp(-i pi k / h) for each power of two h.
INLINE void pass_of_four(SHARED Complex* signal, int length, int quarter,
                         __global const float2* roots, bool forward) {
    FOR_SHARE(index, length / 4) {
        const int k = index & (quarter - 1);
        const int first = 4 * (index - k) + k;
        Complex turns[4];
        turns[1] = splat(roots[quarter + k]);
        turns[2] = splat(roots[2 * quarter + k]);
        turns[3] = times(turns[1], turns[2]);
        Complex v[4];
        UNROLLED(i, 4) {
            v[i] = AT(first + i * quarter);
            v[i] = forward || i == 0 ? v[i] : times(v[i], conjugate(turns[i]));
        }
        if (forward) {
            forward_of_four(v);
        } else {
            inverse_of_four(v);
        }
        UNROLLED(i, 4) {
            AT(first + i * quarter) = !forward || i == 0 ? v[i] : times(v[i], turns[i]);
        }
    }
}

// The outermost pass of a length that is no power of four.
INLINE void pass_of_two(SHARED Complex* signal, int length, __global const float2* roots,
                        bool forward) {
    const int middle = length / 2;
    FOR_SHARE(k, middle) {
        const Complex turn = splat(roots[middle + k]);
        Complex a = AT(k);
        Complex b = forward ? AT(middle + k) : times(AT(middle + k), conjugate(turn));
        butterfly(&a, &b);
        AT(k) = a;
        AT(middle + k) = forward ? times(b, turn) : b;
    }
}

// The last forward pass, the filter and the first inverse pass.
INLINE void apply_response(SHARED Complex* signal, int length, __global const float* response) {
    FOR_SHARE(index, length / 4) {
        Complex v[4];
        UNROLLED(i, 4) {
            v[i] = AT(4 * index + i);
        }
        forward_of_four(v);
        UNROLLED(i, 4) {
            v[i] = scaled(v[i], response[4 * index + i]);
        }
        inverse_of_four(v);
        UNROLLED(i, 4) {
            AT(4 * index + i) = v[i];
        }
    }
}

INLINE void convolve(SHARED Complex* signal, int length, __global const float2* roots,
                     __global const float* response) {
    const int by_four = (length & 0x55555555) != 0 ? length : length / 2;
    pass_of_two(signal, by_four < length ? length : 0, roots, true);
    SYNCHRONISE();
    for (int quarter = by_four / 4; quarter > 1; quarter /= 4) {
        pass_of_four(signal, length, quarter, roots, true);
        SYNCHRONISE();
    }
    apply_response(signal, length, response);
    SYNCHRONISE();
    for (int quarter = 4; quarter < by_four; quarter *= 4) {
        pass_of_four(signal, length, quarter, roots, false);
        SYNCHRONISE();
    }
    pass_of_two(signal, by_four < length ? length : 0, roots, false);
}

KERNEL void filter(STACK(const float, in), STACK(float, out), __global const float2* roots,
                   __global const float* response, int length, int slices, int angles, int width,
                   SHARED Complex* workspace, ulong2 jobs) {
    SHARED Complex* signal = OWN_PART(workspace, length);
    const uint blocks = (slices + LANES - 1) / LANES;
    const int margin = (length - width) / 2;
    FOR_JOBS(job, jobs) {
        const int first_slice = (int)(job % blocks) * LANES;
        const int angle = (int)(job / blocks) * 2;
        const int partner = min(angle + 1, angles - 1);
        FOR_SHARE(index, length) {
            const int x = clamp(index - margin, 0, width - 1);
            Lanes re;
            Lanes im;
            UNROLLED(lane, LANES) {
                const int slice = min(first_slice + lane, slices - 1);
                re.lane[lane] = ROW(in, slice, angle)[x];
                im.lane[lane] = ROW(in, slice, partner)[x];
            }
            AT(index) = (Complex){re.all, im.all};
        }
        SYNCHRONISE();
        convolve(signal, length, roots, response);
        SYNCHRONISE();
        FOR_SHARE(x, width) {
            Lanes re = {AT(margin + x).re};
            Lanes im = {AT(margin + x).im};
            UNROLLED(lane, LANES) {
                const int slice = first_slice + lane;
                if (slice < slices) {
                    ROW(out, slice, partner)[x] = im.lane[lane];
                    ROW(out, slice, angle)[x] = re.lane[lane];
                }
            }
        }
        SYNCHRONISE();
    }
}
