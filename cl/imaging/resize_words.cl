// A GPU loads only aligned words, and a load of one byte costs it as much as a load of four.

#include "common/lanes.cl"
#include "common/memory.cl"

#define SAMPLE_BITS (8 * SAMPLE_BYTES)

// The word that begins `skew` bytes into two.
INLINE uint word_between(uint low, uint high, uint skew) {
#if TARGET_PTX
    uint word;
    __asm__("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(skew));
    return word;
#else
    return (uint)(upsample(high, low) >> 8 * skew);
#endif
}

// The `bytes` from any address on, as little-endian words. It reads the aligned words that hold
// them, so up to three bytes more at either end.
INLINE void load_words(__global const SAMPLE* address, int bytes, uint* words) {
    const int skew = MISALIGNMENT(address, 4) & -SAMPLE_BYTES;
#if TARGET_PTX
    __global const uchar* aligned = (__global const uchar*)((size_t)address & ~(size_t)3);
#else
    __global const uchar* aligned = (__global const uchar*)address - skew;
#endif
    uint low = LOAD_ALIGNED(uint, aligned);
    UNROLLED(word, (bytes + 3) / 4) {
        const int next = 4 * word + 4;
        const uint high = next < skew + bytes ? LOAD_ALIGNED(uint, aligned + next) : 0;
        words[word] = word_between(low, high, skew);
        low = high;
    }
}

// Each of the four lowest digits of `places` picks one of the two words' eight bytes.
INLINE uint permute_bytes(uint low, uint high, uint places) {
#if TARGET_PTX
    uint picked;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(places));
    return picked;
#else
    uint picked = 0;
    UNROLLED(byte, 4) {
        const uint place = places >> 4 * byte & 7;
        picked |= ((place < 4 ? low : high) >> 8 * (place % 4) & 0xff) << 8 * byte;
    }
    return picked;
#endif
}

// NVIDIA's compiler would shift and mask.
INLINE Uints sample_in(Uints word, int sample) {
#if TARGET_PTX && LANES == 1 && SAMPLE_BYTES == 1
    return permute_bytes(word, 0, 0x4440 + sample);
#else
    return word >> sample * SAMPLE_BITS & (uint)((1UL << SAMPLE_BITS) - 1);
#endif
}
