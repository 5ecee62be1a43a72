// The fast Fourier transform of a signal that one work-group holds, of a power of two or, with
// ODD_FACTORS, 3 or 5 times one. The forward passes leave the spectrum in a scrambled order and the
// inverse ones start from it, so a convolution reorders nothing. A signal too long for local memory
// is taken in two PARTS: its even frequencies, and then its odd ones.

// A slice must come out the same whatever LANES is.
#pragma OPENCL FP_CONTRACT OFF

#include "sinogram/complex.cl"
#include "sinogram/workspace.cl"

typedef struct {
    SHARED Complex* signal;
    // exp(-2 pi i k / length), then exp(-i pi k / h) at h + k for each power of two h.
    __global const float2* roots;
    int length;
    int count; // Of one part.
    int power; // The largest power of two in `count`.
} Fft;

// FftPass fills these in, after the kernel's own parameters.
#define FFT_PARAMETERS                                                                             \
    __global const float2 *roots, int any_length, SHARED Complex *workspace, ulong2 jobs
// With a FIXED_LENGTH, the compiler works out the strides and drops the idle passes.
#define LENGTH (FIXED_LENGTH > 0 ? FIXED_LENGTH : any_length)
#define OWN_FFT                                                                                    \
    {                                                                                              \
        OWN_PART(workspace, LENGTH / PARTS), roots, LENGTH, LENGTH / PARTS,                        \
            (LENGTH & -LENGTH) / PARTS                                                             \
    }

// Spreads every stride over the banks of local memory. It distributes over XOR.
INLINE int spread(int index) {
    return index ^ (((index >> 4) ^ (index >> 8)) & 15);
}

#define AT(fft, index) (fft).signal[spread(index)]

// By field, since Mesa miscompiles a struct that is assigned into a private array.
INLINE void put(Complex* place, Complex value) {
    place->re = value.re;
    place->im = value.im;
}

INLINE float2 conjugate_if(bool wanted, float2 root) {
    return (float2)(root.x, wanted ? -root.y : root.y);
}

INLINE float2 root_product(float2 a, float2 b) {
    return (float2)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

INLINE Complex turned(Complex a, float2 root) {
    return (Complex){fma(a.re, (Floats)root.x, a.im * -root.y),
                     fma(a.re, (Floats)root.y, a.im * root.x)};
}

INLINE Complex plus_scaled(Complex sum, Complex term, float factor) {
    return (Complex){fma(term.re, (Floats)factor, sum.re), fma(term.im, (Floats)factor, sum.im)};
}

// Times exp(-2 pi i steps / 16), or its conjugate, for a constant from 0 to 7.
INLINE Complex turned_by_sixteenths(Complex a, int steps, bool forward) {
    if (steps == 0) {
        return a;
    }
    if (steps == 4) {
        return forward ? (Complex){a.im, -a.re} : times_i(a);
    }
    const float sine = steps % 2 == 0             ? M_SQRT1_2_F
                       : steps == 1 || steps == 7 ? 0.382683432f
                                                  : 0.923879533f;
    const float cosine = steps % 2 == 0             ? M_SQRT1_2_F
                         : steps == 1 || steps == 7 ? 0.923879533f
                                                    : 0.382683432f;
    return turned(a, (float2)(steps < 4 ? cosine : -cosine, forward ? -sine : sine));
}

INLINE void butterflies(Complex v[RADIX], int radix, int gap, bool forward) {
    UNROLLED(i, RADIX) {
        if (gap < radix && i < radix && (i & gap) == 0) {
            const int steps = (i & (gap - 1)) * 8 / gap;
            const Complex a = v[i];
            const Complex b = forward ? v[i | gap] : turned_by_sixteenths(v[i | gap], steps, false);
            put(&v[i], plus(a, b));
            put(&v[i | gap],
                forward ? turned_by_sixteenths(minus(a, b), steps, true) : minus(a, b));
        }
    }
}

INLINE void twiddle(Complex v[RADIX], int radix, __global const float2* roots, int stride,
                    bool forward) {
    float2 turns[RADIX];
    UNROLLED(i, RADIX) {
        if (i > 0 && i < radix) {
            const int rest = i & (i - 1);
            turns[i] = rest == 0 ? conjugate_if(!forward, roots[i * stride])
                                 : root_product(turns[rest], turns[i - rest]);
            put(&v[i], turned(v[i], turns[i]));
        }
    }
}

// Transforms `radix` entries that lie `stride` apart, in registers. An idle pass does nothing.
INLINE void even_pass(Fft fft, int radix, int stride, bool idle, bool forward) {
    FOR_SHARE(index, idle ? 0 : fft.count / radix) {
        const int k = index & (stride - 1);
        const int first = spread(radix * (index - k) + k);
        __global const float2* roots = fft.roots + fft.length + k;
        Complex v[RADIX];
        UNROLLED(i, RADIX) {
            if (i < radix) {
                put(&v[i], fft.signal[first ^ spread(i * stride)]);
            }
        }
        if (!forward && stride > 1) {
            twiddle(v, radix, roots, stride, false);
        }
        UNROLLED(stage, 4) {
            butterflies(v, radix, forward ? 8 >> stage : 1 << stage, forward);
        }
        if (forward && stride > 1) {
            twiddle(v, radix, roots, stride, true);
        }
        UNROLLED(i, RADIX) {
            if (i < radix) {
                fft.signal[first ^ spread(i * stride)] = v[i];
            }
        }
    }
}

// The outermost pass, of 3 or 5 entries.
INLINE void odd_pass(Fft fft, int radix, bool forward) {
    FOR_SHARE(k, fft.count == radix * fft.power ? fft.power : 0) {
        float2 turns[5];
        Complex v[5];
        UNROLLED(i, 5) {
            if (i < radix) {
                turns[i] = i < 2 ? conjugate_if(!forward, fft.roots[i * k * PARTS])
                                 : root_product(turns[i / 2], turns[i - i / 2]);
                const Complex entry = AT(fft, k + i * fft.power);
                put(&v[i], forward || i == 0 ? entry : turned(entry, turns[i]));
            }
        }
        Complex total = plus(v[0], plus(v[1], v[radix - 1]));
        if (radix == 5) {
            total = plus(total, plus(v[2], v[3]));
        }
        AT(fft, k) = total;
        UNROLLED(pair, 2) {
            const int i = pair + 1;
            if (2 * i < radix) {
                const float2 near = radix == 3 ? (float2)(-0.5f, 0.866025404f)
                                    : i == 1   ? (float2)(0.309016994f, 0.951056516f)
                                               : (float2)(-0.809016994f, 0.587785252f);
                const float2 far = i == 1 ? (float2)(-0.809016994f, 0.587785252f)
                                          : (float2)(0.309016994f, -0.951056516f);
                Complex even = plus_scaled(v[0], plus(v[1], v[radix - 1]), near.x);
                Complex odd = scaled(minus(v[1], v[radix - 1]), near.y);
                if (radix == 5) {
                    even = plus_scaled(even, plus(v[2], v[3]), far.x);
                    odd = plus_scaled(odd, minus(v[2], v[3]), far.y);
                }
                const Complex ahead = plus(even, times_i(odd));
                const Complex behind = minus(even, times_i(odd));
                AT(fft, k + i * fft.power) = forward ? turned(behind, turns[i]) : ahead;
                AT(fft, k + (radix - i) * fft.power) =
                    forward ? turned(ahead, turns[radix - i]) : behind;
            }
        }
    }
}

#if FIXED_LENGTH
#define UNROLL_PASSES _Pragma("unroll")
#else
#define UNROLL_PASSES
#endif

// The part of `power` that passes of RADIX cover. Passes of 2 and 4 make up the rest.
INLINE int span_of_full_passes(Fft fft) {
    int span = 1;
    UNROLL_PASSES
    while (span * RADIX <= fft.power) {
        span *= RADIX;
    }
    return span;
}

INLINE void odd_passes(Fft fft, bool forward) {
#if ODD_FACTORS
    odd_pass(fft, 3, forward);
    SYNCHRONISE(); // Only one of the two has work, but PoCL 3.1 miscompiles them without this.
    odd_pass(fft, 5, forward);
    SYNCHRONISE();
#endif
}

// Both directions wait for the group before and after, and neither scales.
INLINE void transform_forward(Fft fft) {
    const int span = span_of_full_passes(fft);
    SYNCHRONISE();
    odd_passes(fft, true);
    even_pass(fft, 2, fft.power / 2, fft.power == span || fft.power == 4 * span, true);
    SYNCHRONISE();
    even_pass(fft, 4, span, fft.power < 4 * span, true);
    SYNCHRONISE();
    UNROLL_PASSES
    for (int stride = span / RADIX; stride > 0; stride /= RADIX) {
        even_pass(fft, RADIX, stride, false, true);
        SYNCHRONISE();
    }
}

INLINE void transform_back(Fft fft) {
    const int span = span_of_full_passes(fft);
    SYNCHRONISE();
    UNROLL_PASSES
    for (int stride = 1; stride < span; stride *= RADIX) {
        even_pass(fft, RADIX, stride, false, false);
        SYNCHRONISE();
    }
    even_pass(fft, 4, span, fft.power < 4 * span, false);
    SYNCHRONISE();
    even_pass(fft, 2, fft.power / 2, fft.power == span || fft.power == 4 * span, false);
    SYNCHRONISE();
    odd_passes(fft, false);
}

// Fills the group's signal for one part. `sample` is an expression in `index`, for all the length.
#define LOAD_PART(fft, part, index, sample)                                                        \
    FOR_SHARE_UNROLLED(place, (fft).count) {                                                       \
        int index = place;                                                                         \
        Complex entry = (sample);                                                                  \
        if (PARTS == 2) {                                                                          \
            index += (fft).count;                                                                  \
            entry = folded(fft, part, place, entry, (sample));                                     \
        }                                                                                          \
        AT(fft, place) = entry;                                                                    \
    }

INLINE Complex folded(Fft fft, int part, int place, Complex early, Complex late) {
    return part == 0 ? plus(early, late) : turned(minus(early, late), fft.roots[place]);
}

// After transform_back: what this part adds to the sample at `index`.
INLINE Complex share_of_sample(Fft fft, int part, int index) {
    const Complex entry = AT(fft, PARTS == 2 && index >= fft.count ? index - fft.count : index);
    return part == 0 ? entry : turned(entry, conjugate_if(true, fft.roots[index]));
}

// After transform_forward: a frequency from 0 to `length` inclusive, which this part must hold.
INLINE Complex at_frequency(Fft fft, __global const int* places, int frequency) {
    return AT(fft, places[frequency == fft.length ? 0 : (uint)frequency / PARTS]);
}
