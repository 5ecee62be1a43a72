// Samples packed into 32-bit words. Every index here is a constant once the loops are unrolled,
// which keeps the words in registers.

#include "imaging/raster_samples.cl"

#define SAMPLES_PER_WORD (4 / SAMPLE_BYTES)
#define SAMPLE_BITS (8 * SAMPLE_BYTES)
#define SAMPLE_MASK (0xffffffffu >> (32 - SAMPLE_BITS))

INLINE Values sample_at(const Uints* words, uint index) {
#if IS_FLOAT
    return AS_FLOATS(words[index]);
#else
    const Uints bits = words[index / SAMPLES_PER_WORD] >> (index % SAMPLES_PER_WORD * SAMPLE_BITS);
    return LIFT ? AS_INTS(bits << 16) >> 16 : AS_INTS(bits & SAMPLE_MASK);
#endif
}

// Samples are appended in order, from index 0.
INLINE void append_sample(Uints* words, uint index, Values sample) {
#if IS_FLOAT
    words[index] = AS_UINTS(sample);
#else
    const uint place = index % SAMPLES_PER_WORD;
    const Uints bits = AS_UINTS(sample) & SAMPLE_MASK;
    const Uints before = place == 0 ? (Uints)0 : words[index / SAMPLES_PER_WORD];
    words[index / SAMPLES_PER_WORD] = before | bits << (place * SAMPLE_BITS);
#endif
}
