#include "sinogram/stack.cl"

typedef struct __attribute__((aligned(2 * sizeof(Floats)))) {
    Floats re;
    Floats im;
} Complex;

INLINE Complex splat(float2 number) {
    return (Complex){number.x, number.y};
}

INLINE Complex plus(Complex a, Complex b) {
    return (Complex){a.re + b.re, a.im + b.im};
}

INLINE Complex minus(Complex a, Complex b) {
    return (Complex){a.re - b.re, a.im - b.im};
}

INLINE Complex times(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE Complex scaled(Complex a, Floats factor) {
    return (Complex){a.re * factor, a.im * factor};
}

INLINE Complex times_i(Complex a) {
    return (Complex){-a.im, a.re};
}

INLINE Complex conjugate(Complex a) {
    return (Complex){a.re, -a.im};
}
