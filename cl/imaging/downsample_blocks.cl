// Halves the inside of an image up to LEVELS times in registers, so that only the last level is
// ever read back. A work-item takes a block of PIXELS by 2^LEVELS source pixels, whose rows are a
// multiple of 16 bytes long. Unless ALIGNED, 16 more bytes follow each of them in the source.

#define ROWS (1 << LEVELS)
#define WORDS (PIXELS * CHANNELS * SAMPLE_BYTES / 4)
#define MAX_WORDS (WORDS / 2)

#include "common/bytes.cl"
#include "imaging/downsample_reduce.cl"
#include "imaging/raster_access.cl"

INLINE void load_row(__global const SAMPLE* row, uint* words) {
#pragma unroll
    for (uint i = 0; i < WORDS; i += 4) {
        __global const SAMPLE* from = row + i * SAMPLES_PER_WORD;
        // Small pieces pay only where those of neighbouring work-items adjoin.
        const uint4 quad =
            ALIGNED ? LOAD_ALIGNED(uint4, from) : load_unaligned(from, WORDS == 4 ? 8 : 16);
        words[i] = quad.x;
        words[i + 1] = quad.y;
        words[i + 2] = quad.z;
        words[i + 3] = quad.w;
    }
}

// Of the samples `left` and `left` + CHANNELS in two rows.
INLINE Value reduce_at(const uint* top, const uint* bottom, uint left, Value nodata, int rounds) {
    const uint right = left + CHANNELS;
#if SAMPLE_BYTES == 1 && HAS_NODATA && !MODE
    // Taking the bytes apart to test each would cost more time than loading them does.
    uint total = 0;
    uint missing = 0;
    UNROLLED(step, 2) {
        const uint word = left / 4 + step;
        const uint chosen =
            (step == 0 ? 1u << left % 4 * 8 : 0) | (word == right / 4 ? 1u << right % 4 * 8 : 0);
        if (chosen != 0) {
            total = add_byte_products(total, top[word], chosen);
            total = add_byte_products(total, bottom[word], chosen);
            missing = add_byte_products(
                missing, bytes_equal_to(top[word], nodata) + bytes_equal_to(bottom[word], nodata),
                chosen);
        }
    }
    return mean_of(total, 4 - missing, nodata, rounds);
#else
    return reduce(sample_at(top, left), sample_at(top, right), sample_at(bottom, left),
                  sample_at(bottom, right), nodata, rounds);
#endif
}

// Replaces the block's top left by the next level, and stores that.
INLINE void halve_block(uint block[ROWS][WORDS], uint level, __global SAMPLE* image,
                        ulong row_stride, Value nodata, int rounds) {
    const uint samples = (PIXELS >> level) * CHANNELS;
    const uint rows = ROWS >> level;
    __global SAMPLE* out =
        image + get_global_id(1) * rows * row_stride + get_global_id(0) * samples;
#pragma unroll
    for (uint y = 0; y < ROWS / 2; ++y) {
        if (y >= rows) {
            continue;
        }
        uint halved[MAX_WORDS] = {0};
#pragma unroll
        for (uint i = 0; i < PIXELS / 2 * CHANNELS; ++i) {
            const uint left = i / CHANNELS * 2 * CHANNELS + i % CHANNELS;
            if (i < samples) {
                append_sample(halved, i,
                              reduce_at(block[2 * y], block[2 * y + 1], left, nodata, rounds));
            }
        }
        store_samples(out + y * row_stride, halved, samples);
#pragma unroll
        for (uint i = 0; i < MAX_WORDS; ++i) {
            block[y][i] = halved[i];
        }
    }
}

KERNEL void downsample_blocks(IMAGES(const SAMPLE, source), IMAGES(SAMPLE, first),
                              IMAGES(SAMPLE, second), IMAGES(SAMPLE, third), uint levels,
                              uint2 blocks, Parameter nodata, int rounds) {
    if (get_global_id(0) >= blocks.x || get_global_id(1) >= blocks.y) {
        return;
    }
    __global const SAMPLE* from = THIS_IMAGE(source) + get_global_id(1) * ROWS * source_row_stride +
                                  get_global_id(0) * PIXELS * CHANNELS;
    uint block[ROWS][WORDS];
#pragma unroll
    for (uint y = 0; y < ROWS; ++y) {
        load_row(from + y * source_row_stride, block[y]);
    }
    halve_block(block, 1, THIS_IMAGE(first), first_row_stride, nodata, rounds);
    if (LEVELS >= 2 && levels >= 2) {
        halve_block(block, 2, THIS_IMAGE(second), second_row_stride, nodata, rounds);
    }
    if (LEVELS >= 3 && levels >= 3) {
        halve_block(block, 3, THIS_IMAGE(third), third_row_stride, nodata, rounds);
    }
}
