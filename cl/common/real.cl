// IEEE doubles on any device: its own where it has them and EMULATES_DOUBLES is 0, else the same
// bits from integers. Values are zero or normal, and far from overflow.

#include "common/launch.cl"

#pragma OPENCL FP_CONTRACT OFF

#if defined(cl_khr_fp64) && !EMULATES_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef double Real;

#define real_from_bits(bits) as_double((ulong)(bits))
#define real_from_int(value) ((double)(int)(value))
#define real_add(a, b) ((a) + (b))
#define real_subtract(a, b) ((a) - (b))
#define real_multiply(a, b) ((a) * (b))
#define real_divide(a, b) ((a) / (b))
#define real_less(a, b) ((a) < (b))
#define real_abs(a) fabs(a)
#define real_truncate(a) ((int)(a))
#define real_to_float(a) ((float)(a))

#else

typedef ulong Real;

#define REAL_SIGN (1UL << 63)

// A value is its significand times 2 to its exponent.
INLINE ulong real_significand(Real a) {
    return a << 1 == 0 ? 0 : (a & ((1UL << 52) - 1)) | 1UL << 52;
}

INLINE int real_exponent(Real a) {
    return (int)(a >> 52 & 0x7ff) - 1075;
}

// Drops `count` bits, of 1 to 63, and rounds to nearest even.
INLINE ulong rounded_shift(ulong value, int count) {
    const ulong kept = value >> count;
    return kept + ((value << (64 - count)) > REAL_SIGN - (kept & 1));
}

// The lowest bit of `significand` also stands for any that were lost below it.
static Real real_rounded(ulong sign, ulong significand, int exponent) {
    if (significand == 0) {
        return 0;
    }
    const int zeros = (int)clz(significand);
    return sign |
           (((ulong)(exponent - zeros + 1085) << 52) + rounded_shift(significand << zeros, 11));
}

#define real_from_bits(bits) ((ulong)(bits))

INLINE Real real_from_int(int value) {
    return real_rounded(value < 0 ? REAL_SIGN : 0, abs(value), 0);
}

static Real real_add(Real a, Real b) {
    const Real large = a << 1 < b << 1 ? b : a;
    const Real small = a << 1 < b << 1 ? a : b;
    const int gap = min(real_exponent(large) - real_exponent(small), 63);
    const ulong whole = real_significand(small) << 9;
    const ulong part = whole >> gap | (whole >> gap << gap != whole);
    const ulong base = real_significand(large) << 9;
    return real_rounded(large & REAL_SIGN, (a ^ b) & REAL_SIGN ? base - part : base + part,
                        real_exponent(large) - 9);
}

INLINE Real real_subtract(Real a, Real b) {
    return real_add(a, b ^ REAL_SIGN);
}

static Real real_multiply(Real a, Real b) {
    const ulong first = real_significand(a) << 11;
    const ulong second = real_significand(b) << 11;
    return real_rounded((a ^ b) & REAL_SIGN, mul_hi(first, second) | (first * second != 0),
                        real_exponent(a) + real_exponent(b) + 42);
}

static Real real_divide(Real a, Real b) {
    const ulong divisor = real_significand(b);
    ulong remainder = real_significand(a);
    ulong quotient = 0;
#pragma nounroll
    for (int bit = 0; bit < 58; ++bit) {
        const bool fits = remainder >= divisor;
        quotient = quotient << 1 | fits;
        remainder = (remainder - (fits ? divisor : 0)) << 1;
    }
    return real_rounded((a ^ b) & REAL_SIGN, quotient | (remainder != 0),
                        real_exponent(a) - real_exponent(b) - 57);
}

INLINE bool real_less(Real a, Real b) {
    return (real_subtract(a, b) & REAL_SIGN) != 0;
}

#define real_abs(a) ((a) & ~REAL_SIGN)

INLINE int real_truncate(Real a) {
    const int magnitude = (int)(real_significand(a) >> min(-real_exponent(a), 63));
    return a & REAL_SIGN ? -magnitude : magnitude;
}

INLINE float real_to_float(Real a) {
    const int biased = real_exponent(a) + 178;
    const uint magnitude =
        biased < 0 ? 0 : ((uint)biased << 23) + (uint)rounded_shift(real_significand(a), 29);
    return as_float((uint)(a >> 32 & 0x80000000) | magnitude);
}

#endif

// 2 to this power.
#define real_power_of_two(exponent) real_from_bits((ulong)(1023 + (exponent)) << 52)
#define REAL_ZERO real_from_bits(0)
#define REAL_HALF real_power_of_two(-1)
#define REAL_ONE real_power_of_two(0)
#define REAL_PI real_from_bits(0x400921fb54442d18)

// Half goes away from zero.
INLINE int real_round(Real a) {
    return real_truncate(real_less(a, REAL_ZERO) ? real_subtract(a, REAL_HALF)
                                                 : real_add(a, REAL_HALF));
}

// Taylor's coefficients, from the 21st power down to the third.
__constant ulong sine_terms[] = {0x3bd71b8ef6dcf572, 0xbc62f49b46814157, 0x3ce952c77030ad4a,
                                 0xbd6ae7f3e733b81f, 0x3de6124613a86d09, 0xbe5ae64567f544e4,
                                 0x3ec71de3a556c734, 0xbf2a01a01a01a01a, 0x3f81111111111111,
                                 0xbfc5555555555555};

// For a few turns at most. Unlike a device's own, it has the same bits everywhere.
static Real real_sine(Real angle) {
    const int halves = real_round(real_multiply(angle, real_from_bits(0x3fd45f306dc9c883)));
    // Pi in two parts, of which the first is short enough for an exact product.
    Real rest = real_subtract(
        angle, real_multiply(real_from_int(halves), real_from_bits(0x400921fb54400000)));
    rest = real_subtract(rest,
                         real_multiply(real_from_int(halves), real_from_bits(0x3de0b4611a626331)));
    const Real square = real_multiply(rest, rest);
    Real series = REAL_ZERO;
    for (int term = 0; term < 10; ++term) {
        series = real_multiply(real_add(series, real_from_bits(sine_terms[term])), square);
    }
    const Real sine = real_add(rest, real_multiply(rest, series));
    return halves & 1 ? real_subtract(REAL_ZERO, sine) : sine;
}
