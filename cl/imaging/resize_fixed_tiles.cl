// The walk of resize_fixed.cl for a card with matrix units. A warp takes 16 columns, and makes
// tiles of 8 output rows from steps of 16 source rows. The first pass leaves its bytes in the very
// registers in which the second takes them.
//
// DEPTH  a warp's columns read at most 8 times as many quads, and keep their weights in registers

#include "imaging/resize_fixed_quads.cl"
#include "imaging/resize_matrix.cl"

// The host cuts strips to read at most so many quads. Two work-items stage the rows of each.
#define CHUNK (GROUP_X / 2)
// With this, the planes that a warp reads together lie in different banks.
#define PITCH (CHUNK + 1 + CHANNELS % 2)

typedef struct {
    __local uint4* staged;
    __local Operands* exchanged;
    // The quads that the strip reads.
    int begin;
    int end;
    // The first of its two columns in a tile, which lie 8 apart.
    int x;
    int right;
    // For rows of padding, a work-item takes one column.
    int left;
    int passes;
} Strip;

// A warp reads on past the strip's quads, with weights of 0.
#define DECLARE_STRIP(strip)                                                                       \
    __local uint4 staged[4 * CHANNELS * PITCH + 8 * DEPTH];                                        \
    __local Operands exchanged[EXCHANGED];                                                         \
    Strip strip;                                                                                   \
    strip.staged = staged;                                                                         \
    strip.exchanged = exchanged

// A work-item's share of the weights across, and the first quad that they multiply.
typedef struct {
    Digits weights[DEPTH][4];
    int quad;
} Across;

INLINE void open_strip(Strip* strip, const Picture* picture, int left, int right) {
    __global const Span* columns = (__global const Span*)picture->columns;
    strip->begin = BEGIN(columns[left]);
    strip->end = END(columns[right - 1]);
    strip->x = left + (int)get_local_id(0) / 32 * 16 + line_in_matrix();
    strip->right = right;
    strip->left = left + get_local_id(0);
    strip->passes = strip->left < right;
}

INLINE int4 quad_of_weights(__global const int4* weights, Span span, int quad) {
    return has_quad(span, quad) ? weights[WEIGHT_AT(span, quad)] : (int4)(0);
}

INLINE void read_across(Across* across, const Strip* strip, const Picture* picture,
                        __global const int4* weights) {
    __global const Span* columns = (__global const Span*)picture->columns;
    const int first = min(strip->x - line_in_matrix(), strip->right - 1);
    across->quad = BEGIN(columns[first]) + quad_in_matrix();
    UNROLLED(line, 2) {
        const int x = strip->x + 8 * line;
        const Span column = x < strip->right ? columns[x] : (Span)(0);
        UNROLLED(four, 2 * DEPTH) {
            across->weights[four / 2][four % 2 * 2 + line] =
                digits_of(quad_of_weights(weights, column, across->quad + 4 * four));
        }
    }
}

// For each channel and each of its two columns, a work-item gets one quad of the step's rows.
INLINE void filter_step(const Strip* strip, const Picture* picture, const Across* across, int step,
                        uint2 filtered[CHANNELS]) {
    const int quad = (uint)get_local_id(0) % CHUNK;
    const int lower = (uint)get_local_id(0) / CHUNK * QUADS;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (strip->begin + quad < strip->end) {
        stage_quad(strip->staged + lower * CHANNELS * PITCH + quad, PITCH, picture,
                   strip->begin + quad, 4 * (step + lower), 16);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int bits = picture->source.across.bits;
    const int line = line_in_matrix();
    __local const uint4* quads =
        strip->staged + line / 4 * QUADS * CHANNELS * PITCH + (across->quad - strip->begin);
    EACH_PRODUCT(channel, CHANNELS) {
        // Each product gives two rows of the quad.
        int4 pairs[2];
        EACH_PRODUCT(pair, 2) {
            __local const uint* words =
                (__local const uint*)(quads + (pair * CHANNELS + channel) * PITCH) + line % 4;
            Product product = product_from((int4)(1 << (bits - 1)));
            EACH_PRODUCT(deep, DEPTH) {
                const uint2 bytes = (uint2)(words[32 * deep], words[32 * deep + 16]);
                add_weights_times_bytes(&product, across->weights[deep], bytes, strip->exchanged);
            }
            pairs[pair] = value_of(&product);
        }
        filtered[channel] = (uint2)(word_of_bytes((int4)(pairs[0].lo, pairs[1].lo), bits),
                                    word_of_bytes((int4)(pairs[0].hi, pairs[1].hi), bits));
    }
}

INLINE void add_to_tile(const Strip* strip, const uint2 filtered[CHANNELS], Digits taps,
                        int4 sums[CHANNELS]) {
    EACH_PRODUCT(channel, CHANNELS) {
        sums[channel] =
            add_bytes_times_weights(sums[channel], filtered[channel], taps, strip->exchanged);
    }
}

INLINE void store_tile(const Strip* strip, const Picture* picture, const int4 sums[CHANNELS],
                       __global const float* levels, const Output* output, Target first, int top,
                       int bottom) {
    UNROLLED(part, 4) {
        const int x = strip->x + part / 2 * 8;
        const int y = top + 2 * quad_in_matrix() + part % 2;
        int bytes[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            const SPLIT(int4, int) all = {sums[channel]};
            bytes[channel] = to_byte(all.lane[part], picture->source.down.bits);
        }
        if (x < strip->right && y < bottom) {
            store_bytes(picture, x, bytes, levels, output, rows_down(first, output, y));
        }
    }
}

INLINE void walk(const Strip* strip, const Picture* picture, __global const int4* weights,
                 __global const float* levels, const Output* output, Target first, int top,
                 int bottom) {
    __global const Span* rows = (__global const Span*)picture->rows;
    Across across;
    read_across(&across, strip, picture, weights);
    // A step feeds this tile and the next. When it enlarges it may touch more, so each starts anew.
    const bool carries = picture->source.down.to <= picture->source.down.from;
    const int4 half_a_level = 1 << (picture->source.down.bits - 1);
    uint2 filtered[CHANNELS];
    int4 carried[CHANNELS];
    UNROLLED(channel, CHANNELS) {
        filtered[channel] = 0;
        carried[channel] = half_a_level;
    }
    int held = -4;
    for (int y = top; y < bottom; y += 8) {
        const int line = y + line_in_matrix();
        const Span row = line < bottom ? rows[line] : (Span)(0);
        const Span next = carries && line + 8 < bottom ? rows[line + 8] : (Span)(0);
        const int begin = BEGIN(rows[y]);
        const int end = END(rows[min(y + 8, bottom) - 1]);
        int4 sums[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            sums[channel] = carried[channel];
            carried[channel] = half_a_level;
        }
        const bool goes_on = begin < held + 4 && (carries || begin >= held);
        for (int step = goes_on ? held : begin;; step += 4) {
            // These arrive while the step is read.
            const int4 taps = quad_of_weights(weights, row, step + quad_in_matrix());
            const int4 next_taps = quad_of_weights(weights, next, step + quad_in_matrix());
            if (step != held) {
                filter_step(strip, picture, &across, step, filtered);
                held = step;
            }
            add_to_tile(strip, filtered, digits_of(taps), sums);
            if (end <= step + 4) {
                break;
            }
            add_to_tile(strip, filtered, digits_of(next_taps), carried);
        }
        store_tile(strip, picture, sums, levels, output, first, y, bottom);
    }
}
