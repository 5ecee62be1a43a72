// Integer keys that order like the values and put NaN last.

#include "sinogram/stack.cl"

// Its own inverse.
INLINE Ints flip_negatives(Ints bits) {
    return bits ^ ((bits >> 31) & INT_MAX);
}

INLINE Ints key_of(Floats value) {
    const Ints key = value == 0.0f ? (Ints)0 : flip_negatives(AS_INTS(value));
    return value == value ? key : (Ints)INT_MAX;
}

INLINE Floats value_of(Ints key) {
    return AS_FLOATS(flip_negatives(key));
}
