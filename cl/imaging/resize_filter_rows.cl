// The first step of resize_filter.cl: a work-group blends a chunk of some source rows into one.
//
// WORDS            words that a GPU's work-item blends at once
// WEIGHS_BY_ALPHA  the last channel weighs the others
// HAS_NODATA       some samples have no weight

#include "imaging/resize_source.cl"
#include "imaging/resize_words.cl"

// A blended pixel has a sum for each channel, and if samples differ in weight, a sum of those too.
#define WEIGHTED (WEIGHS_BY_ALPHA || HAS_NODATA)
#define PARTS (WEIGHTED ? 2 * CHANNELS : CHANNELS)

#define CHUNK_PIXELS ((GROUP_X > 128 ? 24 * GROUP_X : 3072) / PARTS)
#define BLENDED_FLOATS (CHUNK_PIXELS * PARTS + 64)

INLINE Ints is_missing(Floats sample, const Decoding* decoding) {
    return sample != sample || sample == decoding->nodata;
}

// Each form of blend_rows blends `count` pixels from column `left` on, and returns where in
// `blended` it has put the first.

#if WEIGHTED || !PLAIN

INLINE int blend_rows(const Picture* picture, Span rows, __global const float* weights, int left,
                      int count, __local float* blended) {
    for (int start = get_local_id(0) * LANES; start < count; start += GROUP_X * LANES) {
        const Ints x = left + min(start + lane_numbers(), (Ints)(count - 1));
        SPLIT(Floats, float) sums[PARTS];
        UNROLLED(part, PARTS) {
            sums[part].all = 0.0f;
        }
        for (int y = BEGIN(rows); y < END(rows); ++y) {
            Values pixel[CHANNELS];
            load_pixels(picture, x, (Ints)(y), pixel);
            UNROLLED(channel, CHANNELS) {
                Floats sample = TO_FLOATS(pixel[channel]);
                Floats weight = weights[WEIGHT_AT(rows, y)];
#if WEIGHTED
                if (WEIGHS_BY_ALPHA && channel < CHANNELS - 1) {
                    weight *= TO_FLOATS(pixel[CHANNELS - 1]);
                }
                const Ints counts =
                    weight > 0.0f && (HAS_NODATA & is_missing(sample, &picture->decoding)) == 0;
                sample = counts ? sample : (Floats)(0.0f);
                weight = counts ? weight : (Floats)(0.0f);
                sums[CHANNELS + channel].all += weight;
#endif
                sums[channel].all = fma(sample, weight, sums[channel].all);
            }
        }
        UNROLLED(lane, LANES) {
            UNROLLED(part, PARTS) {
                blended[(start + lane) * PARTS + part] = sums[part].lane[lane];
            }
        }
    }
    return 0;
}

#else

// Blends what is too near the buffer's end for wide loads.
INLINE void blend_samples(__global const SAMPLE* samples, uint row_step, Span rows,
                          __global const float* weights, int begin, int end,
                          __local float* blended) {
    for (int sample = begin + get_local_id(0); sample < end; sample += GROUP_X) {
        float sum = 0.0f;
        for (int y = BEGIN(rows); y < END(rows); ++y) {
            sum =
                fma((float)samples[sample + (ulong)y * row_step], weights[WEIGHT_AT(rows, y)], sum);
        }
        blended[sample] = sum;
    }
}

#if LANES == 1 && defined(__ENDIAN_LITTLE__)

#define PER_WORD (4 / SAMPLE_BYTES)

// NVIDIA converts integers slowly, but multiplies subnormal floats at full speed, and a small
// integer's bits are such a float. These two powers of two undo its 2^-149 without rounding.
#define TAKES_SUBNORMALS (TARGET_PTX && SAMPLE_BYTES < 4)
#define WEIGHT_GAIN (TAKES_SUBNORMALS ? 0x1p126f : 1.0f)
#define SUM_GAIN (TAKES_SUBNORMALS ? 0x1p23f : 1.0f)

INLINE float sample_in(uint word, int sample) {
    const uint bits = word >> sample * SAMPLE_BITS & (uint)((1UL << SAMPLE_BITS) - 1);
    return SAMPLE_BYTES == 4 || TAKES_SUBNORMALS ? as_float(bits) : (float)bits;
}

// Neighbouring work-items take neighbouring words, and each has WORDS loads in flight for a row.
INLINE void blend_words(__global const SAMPLE* samples, uint row_step, bool aligned, Span rows,
                        __global const float* weights, int words, __local float* blended) {
    for (int start = get_local_id(0); start < words; start += GROUP_X * WORDS) {
        float sums[WORDS][4] = {{0.0f}};
        __global const SAMPLE* row = samples + (ulong)BEGIN(rows) * row_step + start * PER_WORD;
#pragma unroll 2
        for (int y = BEGIN(rows); y < END(rows); ++y, row += row_step) {
            const float weight = weights[WEIGHT_AT(rows, y)] * WEIGHT_GAIN;
            UNROLLED(index, WORDS) {
                __global const SAMPLE* address = row + index * GROUP_X * PER_WORD;
                uint word = 0;
                if (index == 0 || start + index * GROUP_X < words) {
                    if (aligned) {
                        word = LOAD_ALIGNED(uint, address);
                    } else {
                        load_words(address, 4, &word);
                    }
                }
                UNROLLED(sample, PER_WORD) {
                    sums[index][sample] = fma(sample_in(word, sample), weight, sums[index][sample]);
                }
            }
        }
        UNROLLED(index, WORDS) {
            const int word = start + index * GROUP_X;
            const float4 sum = vload4(0, sums[index]) * SUM_GAIN;
            if (word >= words) {
                continue;
            }
            if (PER_WORD == 4) {
                STORE_ALIGNED_LOCAL(float4, blended + 4 * word, sum);
            } else if (PER_WORD == 2) {
                STORE_ALIGNED_LOCAL(float2, blended + 2 * word, sum.xy);
            } else {
                blended[word] = sum.x;
            }
        }
    }
}

INLINE int blend_rows(const Picture* picture, Span rows, __global const float* weights, int left,
                      int count, __local float* blended) {
    const uint row_step = picture->source.row_step;
    __global const SAMPLE* samples = picture->samples + left * CHANNELS;
    // Where all rows lie alike in their words, the blend begins with the whole first word.
    const bool aligned = row_step % PER_WORD == 0;
    const int skew = aligned ? MISALIGNMENT(samples, 4) / SAMPLE_BYTES : 0;
    const int end = skew + count * CHANNELS;
    const int words = END(rows) <= picture->source.safe_rows ? (end + PER_WORD - 1) / PER_WORD
                                                             : max(end - 3, 0) / PER_WORD;
    if (aligned) {
        blend_words(samples - skew, row_step, true, rows, weights, words, blended);
    } else {
        blend_words(samples, row_step, false, rows, weights, words, blended);
    }
    blend_samples(samples - skew, row_step, rows, weights, max(words * PER_WORD, skew), end,
                  blended);
    return skew;
}

#else

typedef float16 Stretch;

INLINE int blend_rows(const Picture* picture, Span rows, __global const float* weights, int left,
                      int count, __local float* blended) {
    const uint row_step = picture->source.row_step;
    __global const SAMPLE* samples = picture->samples + left * CHANNELS;
    const int end = count * CHANNELS;
    const int whole = (END(rows) <= picture->source.safe_rows ? end + 15 : end) / 16 * 16;
    for (int start = get_local_id(0) * 16; start < whole; start += GROUP_X * 16) {
        Stretch sum = 0.0f;
        for (int y = BEGIN(rows); y < END(rows); ++y) {
            sum = fma(convert_float16(vload16(0, samples + start + (ulong)y * row_step)),
                      (Stretch)(weights[WEIGHT_AT(rows, y)]), sum);
        }
        STORE_ALIGNED_LOCAL(Stretch, blended + start, sum);
    }
    blend_samples(samples, row_step, rows, weights, whole, end, blended);
    return 0;
}

#endif

#endif
