// What resize_tables.cl writes and the other kernels read. A picture's table is a Source, an entry
// for each output column, and one for each row. The weights of wide filters follow the last table.

#include "common/launch.cl"

// NVIDIA's compiler heeds MAX_REGISTERS only in a kernel that requires no size of group.
#if TARGET_PTX
#define CAPPED_KERNEL __kernel
#else
#define CAPPED_KERNEL KERNEL
#endif

// The methods, and the two structs, are as in src/imaging/resize_tables.hpp.
#define NEAREST 0
#define LINEAR 1
#define LINEAR_OPENCV 2
#define NEAREST_SPANS 3
#define LINEAR_SPANS 4
#define AREA 5
#define ANTIALIAS 6
#define FIXED_NEAREST 7
#define FIXED_BOX 8
#define FIXED_LINEAR 9
#define FIXED_CUBIC 10
#define FIXED_LANCZOS 11

// `from` pixels become `to`, of which the first lies at `start` among the output's `extent`.
typedef struct {
    int from;
    int to;
    int start;
    int extent;
    // Where its weights begin, how many words each entry has for them, and how many bits their
    // fractions have if they are integers.
    uint weights;
    uint room;
    int bits;
} Axis;

// Positions and steps are in elements.
typedef struct {
    long offset;
    long out_offset;
    // From one channel's plane to the next, and from the first sample to the first of chroma.
    long plane_step;
    long chroma_offset;
    uint row_step;
    // Only these rows are on the device.
    int first_row;
    int end_row;
    // Loads may run on past the end of the rows before this one.
    int safe_rows;
    // A box may begin in the middle of a 2x2 block of chroma.
    int odd_x;
    int odd_y;
    float divisor;
    float inverse_divisor;
    uint halves;
    // Only the host looks at this.
    uint rows_first;
    Axis across;
    Axis down;
} Source;

#define SOURCE_WORDS 32

// With two taps, an entry has two words: the first tap's index above these flags, and the weights.
// A load that runs on from a row NEAR_THE_END might leave the buffer.
#define HAS_SECOND_TAP 1
#define IS_PADDING 2
#define NEAR_THE_END 4
#define FLAG_BITS 3

// Otherwise it is a span: the source pixels [begin, end), none for padding, where their weights
// begin, and the step from one to the next. The FIXED methods count in quads of pixels, and a GPU's
// columns always have their weights in quads. Those of neighbouring entries then lie side by side.
typedef int4 Span;
#define BEGIN(span) (span).x
#define END(span) (span).y
#define WEIGHT_AT(span, tap) ((uint)(span).z + (uint)((tap)-BEGIN(span)) * (uint)(span).w)

// The weights of a quad, in the form that add_quad takes: for NVIDIA's dot products, two words of
// their low halves and one of their signed high bytes.
INLINE int4 pack_quad(int4 weights) {
#if TARGET_PTX >= 61
    const uint4 low = as_uint4(weights) & 0xffff;
    const uint4 high = as_uint4(weights) >> 16 & 0xff;
    return as_int4((uint4)(low.x | low.y << 16, low.z | low.w << 16,
                           high.x | high.y << 8 | high.z << 16 | high.w << 24, 0));
#else
    return weights;
#endif
}
