// Resampling with any number of taps: area and antialiased linear. A work-group makes a stretch of
// one output row. It first blends source rows into local memory, with coalesced loads, and then
// each work-item blends its own LANES columns of that.
//
// SAMPLE, SAMPLE_BYTES  the source's element type
// WIDTH                 samples that a work-item blends at once in the first step
// ROUNDS                the result is rounded half up, as if stored in 8 bits

#include "imaging/resize_finish.cl"
#include "imaging/resize_words.cl"

#define CHUNK_PIXELS (3072 / CHANNELS)

// A table has one for each output column and row: the source pixels [begin, end), none for padding,
// and where their weights are. Those of neighbouring columns lie side by side.
typedef struct __attribute__((aligned(16))) {
    uint begin;
    uint end;
    uint weights;
    uint weight_step;
} Span;

typedef CAT(float, WIDTH) Stretch;

INLINE Stretch load_stretch(__global const SAMPLE* samples) {
#if LANES == 1 && SAMPLE_BYTES < 4 && defined(__ENDIAN_LITTLE__)
    uint words[WIDTH * SAMPLE_BYTES / 4];
    load_words(samples, WIDTH * SAMPLE_BYTES, words);
    float values[WIDTH];
    UNROLLED(index, WIDTH) {
        const int bit = index * SAMPLE_BITS;
        values[index] = (words[bit / 32] >> bit % 32) & ((1 << SAMPLE_BITS) - 1);
    }
    return CAT(vload, WIDTH)(0, values);
#else
    return CAT(convert_float, WIDTH)(CAT(vload, WIDTH)(0, samples));
#endif
}

// Blends the first `count` samples of the rows. It reads on to the end of a stretch, and up to
// three bytes more, unless that might leave the buffer.
INLINE void blend_rows(__global const SAMPLE* samples, const Source* source, Span rows,
                       __global const float* weights, uint count, __local float* blended) {
    const uint taps = rows.end - rows.begin;
    const uint stretches =
        rows.end <= source->safe_rows ? (count + WIDTH - 1) / WIDTH : (max(count, 3U) - 3) / WIDTH;
    for (uint start = get_local_id(0) * WIDTH; start < stretches * WIDTH;
         start += GROUP_X * WIDTH) {
        Stretch sum = 0.0f;
        for (uint tap = 0; tap < taps; ++tap) {
            sum = fma(load_stretch(samples + start + (ulong)tap * source->row_step),
                      (Stretch)(weights[tap * rows.weight_step]), sum);
        }
        STORE_ALIGNED_LOCAL(Stretch, blended + start, sum);
    }
    for (uint start = stretches * WIDTH + get_local_id(0); start < count; start += GROUP_X) {
        float sum = 0.0f;
        for (uint tap = 0; tap < taps; ++tap) {
            sum = fma((float)samples[start + (ulong)tap * source->row_step],
                      weights[tap * rows.weight_step], sum);
        }
        blended[start] = sum;
    }
}

// The sums of one pixel. A CPU adds to all its channels at once, and to one more if there are
// three.
typedef SPLIT(float4, float) Sums;

INLINE void add_tap(Sums* sums, __local const float* pixel, float weight) {
#if LANES > 1 && CHANNELS > 1
    sums->all = fma(UNALIGNED_LOCAL(float4, pixel), (float4)weight, sums->all);
#else
    UNROLLED(channel, CHANNELS) {
        sums->lane[channel] = fma(pixel[channel], weight, sums->lane[channel]);
    }
#endif
}

// Adds the column's taps from `chunk` to `chunk_end`, which are those in `blended`.
INLINE void blend_column(Sums* sums, Span column, __global const float* weights,
                         __local const float* blended, uint chunk, uint chunk_end) {
    for (uint tap = max(column.begin, chunk); tap < min(column.end, chunk_end); ++tap) {
        add_tap(sums, blended + (tap - chunk) * CHANNELS,
                weights[column.weights + (tap - column.begin) * column.weight_step]);
    }
}

KERNEL void resize_filter(__global const SAMPLE* restrict input, ulong input_offset,
                          ulong input_step, __global const int* restrict tables, uint table_step,
                          uint first_row_word, __global Stored* restrict out, ulong out_offset,
                          Output output) {
    __local float blended[CHUNK_PIXELS * CHANNELS + 2] __attribute__((aligned(64)));

    const uint x = (uint)get_global_id(0) * LANES;
    const uint y = group_index(1);
    const uint index = group_index(2);
    __global const int* table = tables + index * table_step;
    __global const float* weights = (__global const float*)tables;
    __global const Span* columns = (__global const Span*)(table + SOURCE_WORDS);
    const Source source = *(__global const Source*)table;
    const Span row = ((__global const Span*)(table + first_row_word))[y];
    Span own[LANES];
    Sums sums[LANES];
    UNROLLED(lane, LANES) {
        own[lane] = columns[min(x + lane, output.width - 1)];
        sums[lane].all = 0.0f;
    }

    const uint group_x = group_index(0) * GROUP_X * LANES;
    const uint begin = columns[group_x].begin;
    const uint end =
        row.begin == row.end ? 0 : columns[min(group_x + GROUP_X * LANES, output.width) - 1].end;
    input += input_offset + index * input_step + source.offset + (ulong)row.begin * source.row_step;

    for (uint chunk = begin; chunk < end; chunk += CHUNK_PIXELS) {
        const uint chunk_end = min(chunk + CHUNK_PIXELS, end);
        blend_rows(input + chunk * CHANNELS, &source, row, weights + row.weights,
                   (chunk_end - chunk) * CHANNELS, blended);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED(lane, LANES) {
            blend_column(&sums[lane], own[lane], weights, blended, chunk, chunk_end);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (x < output.width) {
        Floats values[CHANNELS];
        UNROLLED(channel, CHANNELS) {
            SPLIT(Floats, float) totals;
            SPLIT(Ints, int) taps;
            UNROLLED(lane, LANES) {
                totals.lane[lane] = sums[lane].lane[channel];
                taps.lane[lane] = row.begin == row.end ? 0 : own[lane].end - own[lane].begin;
            }
            const Floats mean = divide(totals.all, source.divisor, source.inverse_divisor);
            const Floats value = ROUNDS ? TO_FLOATS(TO_INTS(mean + 0.5f)) : mean;
            values[channel] = taps.all == 0 ? (Floats)output.pad : value;
        }
        finish(values, &output,
               out + out_offset + index * output.picture_step + y * output.row_step, x);
    }
}
