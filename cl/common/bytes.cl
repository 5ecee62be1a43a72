// Arithmetic on the four bytes of a word at once.

#include "common/launch.cl"

// `sum` plus the products of the two words' bytes.
INLINE uint add_byte_products(uint sum, uint first, uint second) {
#if TARGET_PTX >= 61
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(first), "r"(second));
#else
    UNROLLED(byte, 4) {
        sum += (first >> 8 * byte & 0xff) * (second >> 8 * byte & 0xff);
    }
#endif
    return sum;
}

// 1 in each byte that equals `byte`, and 0 in the others.
INLINE uint bytes_equal_to(uint word, uint byte) {
    const uint differences = word ^ byte * 0x01010101u;
    return (~(((differences & 0x7f7f7f7fu) + 0x7f7f7f7fu) | differences) & 0x80808080u) >> 7;
}
