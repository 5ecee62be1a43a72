// A GPU loads only aligned words, and a load of one byte costs it as much as a load of four.

#include "common/lanes.cl"
#include "common/memory.cl"

#define SAMPLE_BITS (8 * SAMPLE_BYTES)

// The `bytes` from any address on, as little-endian words. It reads the aligned words that hold
// them, so up to three bytes more at either end.
INLINE void load_words(__global const SAMPLE* address, int bytes, uint* words) {
    const int skew = MISALIGNMENT(address, 4) & -SAMPLE_BYTES;
    __global const uchar* aligned = (__global const uchar*)address - skew;
    uint low = LOAD_ALIGNED(uint, aligned);
    UNROLLED(word, (bytes + 3) / 4) {
        const int next = 4 * word + 4;
        const uint high = next < skew + bytes ? LOAD_ALIGNED(uint, aligned + next) : 0;
        words[word] = (uint)(upsample(high, low) >> 8 * skew);
        low = high;
    }
}
