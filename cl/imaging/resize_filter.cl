// Resampling with any number of taps: area and antialiased linear. A work-group makes a stretch of
// one output row. It first blends source rows into local memory, with coalesced loads, and then
// each work-item blends its own columns of that.
//
// SAMPLE  the source's element type
// WIDTH   samples that a work-item blends at once in the first step
// ROUNDS  the result is rounded half up, as if stored in 8 bits

#define LANES 1

#include "common/memory.cl"
#include "imaging/resize_finish.cl"

#define CHUNK_PIXELS (3072 / CHANNELS)

// A table has one for each output column and row. Padding has no taps.
typedef struct __attribute__((aligned(16))) {
    uint begin;
    uint end;
    uint weights;
    uint unused;
} Span;

INLINE void blend_rows(__global const SAMPLE* samples, uint row_step, uint rows,
                       __global const float* weights, uint count, __local float* blended) {
    const uint whole = count / WIDTH * WIDTH;
    for (uint start = get_local_id(0) * WIDTH; start < whole; start += GROUP_X * WIDTH) {
        CAT(float, WIDTH) sum = 0.0f;
        for (uint row = 0; row < rows; ++row) {
            const CAT(SAMPLE, WIDTH) loaded =
                CAT(vload, WIDTH)(0, samples + start + (ulong)row * row_step);
            sum += CAT(convert_float, WIDTH)(loaded) * weights[row];
        }
        STORE_ALIGNED_LOCAL(CAT(float, WIDTH), blended + start, sum);
    }
    for (uint start = whole + get_local_id(0); start < count; start += GROUP_X) {
        float sum = 0.0f;
        for (uint row = 0; row < rows; ++row) {
            sum += samples[start + (ulong)row * row_step] * weights[row];
        }
        blended[start] = sum;
    }
}

KERNEL void resize_filter(__global const SAMPLE* restrict input, ulong input_offset,
                          ulong input_step, __global const int* restrict tables, uint table_step,
                          uint first_row_word, __global Stored* restrict out, ulong out_offset,
                          Output output) {
    __local float blended[CHUNK_PIXELS * CHANNELS] __attribute__((aligned(64)));

    const uint x = (uint)get_global_id(0);
    const uint y = group_index(1);
    const uint index = group_index(2);
    __global const int* table = tables + index * table_step;
    __global const float* weights = (__global const float*)tables;
    __global const Span* columns = (__global const Span*)(table + SOURCE_WORDS);
    const Source source = *(__global const Source*)table;
    const Span row = ((__global const Span*)(table + first_row_word))[y];
    const Span column = columns[min(x, output.width - 1)];

    const uint group_x = group_index(0) * GROUP_X;
    const uint begin = columns[group_x].begin;
    const uint end =
        row.begin == row.end ? 0 : columns[min(group_x + GROUP_X, output.width) - 1].end;
    input += input_offset + index * input_step + source.offset + (ulong)row.begin * source.row_step;

    float sums[CHANNELS];
    FOR_EACH(channel, CHANNELS) {
        sums[channel] = 0.0f;
    }
    for (uint chunk = begin; chunk < end; chunk += CHUNK_PIXELS) {
        const uint chunk_end = min(chunk + CHUNK_PIXELS, end);
        blend_rows(input + chunk * CHANNELS, source.row_step, row.end - row.begin,
                   weights + row.weights, (chunk_end - chunk) * CHANNELS, blended);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint tap = max(column.begin, chunk); tap < min(column.end, chunk_end); ++tap) {
            const float weight = weights[column.weights + (tap - column.begin)];
            FOR_EACH(channel, CHANNELS) {
                sums[channel] += blended[(tap - chunk) * CHANNELS + channel] * weight;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (x < output.width) {
        const bool padding = row.begin == row.end || column.begin == column.end;
        FOR_EACH(channel, CHANNELS) {
            const float mean = divide(sums[channel], source.divisor, source.inverse_divisor);
            sums[channel] = padding ? output.pad : ROUNDS ? (float)(int)(mean + 0.5f) : mean;
        }
        finish(sums, &output, out + out_offset + index * output.picture_step + y * output.row_step,
               x);
    }
}
