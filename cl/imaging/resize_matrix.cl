// Products of bytes and integer weights, for which a warp of 32 work-items holds the matrices
// between them, as NVIDIA's `mma` does. The left one has 16 lines, and the right one 8.
//
// Of the right matrix a work-item gives line_in_matrix(), and of the left one that and the line 8
// further. Of each line it gives quad_in_matrix(), and in a long product the quad 4 further too. It
// gets its two left lines, each times the right lines 2 * quad_in_matrix() and the next.

#include "imaging/resize_fixed_quads.cl"

INLINE int line_in_matrix(void) {
    return (uint)get_local_id(0) % 32 / 4;
}

INLINE int quad_in_matrix(void) {
    return (uint)get_local_id(0) % 4;
}

// What other devices exchange through local memory instead, which serves to test the kernel.
typedef struct {
    int4 left[4];
    int4 right[2];
} Operands;

#if TARGET_PTX >= 80

#define EXCHANGED 1
#define EACH_PRODUCT UNROLLED

// The units multiply bytes, so a weight goes in as three digits, of which the first is signed.
typedef uint3 Digits;

INLINE Digits digits_of(int4 packed) {
    return (uint3)(packed.z, permute_bytes(packed.x, packed.y, 0x7531),
                   permute_bytes(packed.x, packed.y, 0x6420));
}

#define ADD_LONG_PRODUCT(types, sums, left, digit, right)                                          \
    __asm__ volatile("mma.sync.aligned.m16n8k32.row.col.s32." types ".s32 {%0, %1, %2, %3}, "      \
                     "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                               \
                     : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                  \
                     : "r"(left[0].digit), "r"(left[1].digit), "r"(left[2].digit),                 \
                       "r"(left[3].digit), "r"(right.x), "r"(right.y))

#define ADD_SHORT_PRODUCT(types, sums, left, right)                                                \
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.s32." types ".s32 {%0, %1, %2, %3}, "      \
                     "{%4, %5}, {%6}, {%0, %1, %2, %3};"                                           \
                     : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                  \
                     : "r"(left.x), "r"(left.y), "r"(right))

// The sums of each digit's products.
typedef struct {
    uint high[4];
    uint middle[4];
    uint low[4];
} Product;

INLINE Product product_from(int4 sums) {
    const Product product = {{0, 0, 0, 0}, {0, 0, 0, 0}, {sums.x, sums.y, sums.z, sums.w}};
    return product;
}

INLINE int4 value_of(const Product* product) {
    SPLIT(int4, uint) sums;
    UNROLLED(part, 4) {
        sums.lane[part] =
            (product->high[part] * 256 + product->middle[part]) * 256 + product->low[part];
    }
    return sums.all;
}

INLINE void add_weights_times_bytes(Product* product, const Digits weights[4], uint2 bytes,
                                    __local Operands* exchanged) {
    ADD_LONG_PRODUCT("s8.u8", product->high, weights, x, bytes);
    ADD_LONG_PRODUCT("u8.u8", product->middle, weights, y, bytes);
    ADD_LONG_PRODUCT("u8.u8", product->low, weights, z, bytes);
}

INLINE int4 add_bytes_times_weights(int4 sums, uint2 bytes, Digits weights,
                                    __local Operands* exchanged) {
    Product product = product_from(sums);
    ADD_SHORT_PRODUCT("u8.s8", product.high, bytes, weights.x);
    ADD_SHORT_PRODUCT("u8.u8", product.middle, bytes, weights.y);
    ADD_SHORT_PRODUCT("u8.u8", product.low, bytes, weights.z);
    return value_of(&product);
}

#else

#define EXCHANGED GROUP_X
#define EACH_PRODUCT(index, count) _Pragma("nounroll") for (int index = 0; index < (count); ++index)

typedef int4 Digits;
#define digits_of(packed) (packed)
typedef int4 Product;
#define product_from(sums) (sums)
#define value_of(product) (*(product))

INLINE int4 bytes_in(uint word) {
    return as_int4((uint4)(word) >> (uint4)(0, 8, 16, 24) & 0xff);
}

INLINE int4 product_of(const Operands* own, __local Operands* exchanged) {
    exchanged[get_local_id(0)] = *own;
    barrier(CLK_LOCAL_MEM_FENCE);
    __local const Operands* warp = exchanged + get_local_id(0) / 32 * 32;
    SPLIT(int4, int) sums = {(int4)(0)};
#pragma nounroll
    for (int term = 0; term < 32; ++term) {
        const int part = term / 8, late = term / 4 % 2, quad = term % 4;
        const int4 products = warp[4 * line_in_matrix() + quad].left[2 * late + part / 2] *
                              warp[4 * (2 * quad_in_matrix() + part % 2) + quad].right[late];
        sums.lane[part] += products.x + products.y + products.z + products.w;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums.all;
}

INLINE void add_weights_times_bytes(Product* product, const Digits weights[4], uint2 bytes,
                                    __local Operands* exchanged) {
    const Operands own = {{weights[0], weights[1], weights[2], weights[3]},
                          {bytes_in(bytes.x), bytes_in(bytes.y)}};
    *product += product_of(&own, exchanged);
}

INLINE int4 add_bytes_times_weights(int4 sums, uint2 bytes, Digits weights,
                                    __local Operands* exchanged) {
    const Operands own = {{bytes_in(bytes.x), bytes_in(bytes.y), (int4)(0), (int4)(0)},
                          {weights, (int4)(0)}};
    return sums + product_of(&own, exchanged);
}

#endif
