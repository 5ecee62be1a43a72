// How a GPU moves words of samples: up to 16 bytes at a time, wherever they lie. The including file
// defines MAX_WORDS, the most that it stores at once.

#include "common/memory.cl"
#include "imaging/raster_words.cl"

// The word that starts `bytes`, 0 to 3, into `low`.
INLINE uint word_between(uint low, uint high, uint bytes) {
#if TARGET_PTX
    uint word;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(bytes * 8));
    return word;
#else
    return (uint)(upsample(high, low) >> (bytes * 8));
#endif
}

// The 16 bytes at any address, read in aligned pieces of 16 bytes, or of 8, which take more loads
// and less arithmetic. 32 bytes from the address on must exist.
INLINE uint4 load_unaligned(__global const SAMPLE* address, uint piece) {
    const uint past = MISALIGNMENT(address, piece) & -SAMPLE_BYTES;
    __global const uchar* start = (__global const uchar*)address - past;
    uint4 head;
    uint2 tail;
    if (piece == 8) {
        head = (uint4)(LOAD_ALIGNED(uint2, start), LOAD_ALIGNED(uint2, start + 8));
        tail = LOAD_ALIGNED(uint2, start + 16);
    } else {
        const uint4 low = LOAD_ALIGNED(uint4, start);
        const uint4 high = LOAD_ALIGNED(uint4, start + 16);
        head = (past & 8) != 0 ? (uint4)(low.zw, high.xy) : low;
        tail = (past & 8) != 0 ? high.zw : high.xy;
    }
    const uint4 words = (past & 4) != 0 ? (uint4)(head.yzw, tail.x) : head;
    const uint last = (past & 4) != 0 ? tail.y : tail.x;
    return (uint4)(word_between(words.x, words.y, past & 3),
                   word_between(words.y, words.z, past & 3),
                   word_between(words.z, words.w, past & 3), word_between(words.w, last, past & 3));
}

// Stores samples `first` to `end` - 1 of the `count` in `words`, one by one.
INLINE void store_part(__global SAMPLE* out, const uint* words, uint count, int first, int end) {
#pragma unroll
    for (int i = 0; i < MAX_WORDS * SAMPLES_PER_WORD; ++i) {
        if (i < (int)count && i >= first && i < end) {
            out[i] = (SAMPLE)sample_at(words, i);
        }
    }
}

// Loose samples up to the first word boundary, whole words, then loose samples again.
INLINE void store_unaligned(__global SAMPLE* out, const uint* words, uint count) {
    const uint head = -MISALIGNMENT(out, 4) & 3 & -SAMPLE_BYTES;
    const uint word_count = count / SAMPLES_PER_WORD;
#pragma unroll
    for (uint i = 0; i < MAX_WORDS; ++i) {
        if (i + 1 < word_count || (i + 1 == word_count && head == 0)) {
            const uint next = i + 1 < word_count ? words[(i + 1) % MAX_WORDS] : 0;
            STORE_ALIGNED(uint, (__global uchar*)out + head + i * 4,
                          word_between(words[i], next, head));
        }
    }
    if (head != 0) {
        const uint last_word = count - SAMPLES_PER_WORD;
        store_part(out, words, SAMPLES_PER_WORD - 1, 0, head / SAMPLE_BYTES);
        store_part(out + last_word, words + word_count - 1, SAMPLES_PER_WORD,
                   max(head / SAMPLE_BYTES, 1u), SAMPLES_PER_WORD);
    }
}

// Stores `count` samples at any address, as widely as that allows.
INLINE void store_samples(__global SAMPLE* out, const uint* words, uint count) {
    const uint bytes = count * SAMPLE_BYTES;
    const uint piece = bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4;
    if (bytes % 4 != 0) {
        store_part(out, words, count, 0, count);
    } else if (MISALIGNMENT(out, piece) != 0) {
        store_unaligned(out, words, count);
    } else {
#pragma unroll
        for (uint i = 0; i < MAX_WORDS; ++i) {
            __global uchar* to = (__global uchar*)out + i * 4;
            if (i * 4 >= bytes || i * 4 % piece != 0) {
                continue;
            }
            if (piece == 16) {
                STORE_ALIGNED(uint4, to,
                              (uint4)(words[i], words[i + 1], words[i + 2], words[i + 3]));
            } else if (piece == 8) {
                STORE_ALIGNED(uint2, to, (uint2)(words[i], words[i + 1]));
            } else {
                STORE_ALIGNED(uint, to, words[i]);
            }
        }
    }
}
