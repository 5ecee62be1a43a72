// The first step of resize_filter.cl: a work-group blends a chunk of some source rows into one.
//
// STRETCH          samples that a work-item blends at once
// UNROLLS          rows whose loads a GPU's work-item has in flight
// PREFETCHES       it asks early for the next output row's
// WEIGHS_BY_ALPHA  the last channel weighs the others
// HAS_NODATA       some samples have no weight

#include "common/prefetch.cl"
#include "imaging/resize_source.cl"
#include "imaging/resize_words.cl"

// A blended pixel has a sum for each channel, and if samples differ in weight, a sum of those too.
#define WEIGHTED (WEIGHS_BY_ALPHA || HAS_NODATA)
#define PARTS (WEIGHTED ? 2 * CHANNELS : CHANNELS)

#if LANES == 1 && PLAIN && !WEIGHTED && defined(__ENDIAN_LITTLE__)
#define BLENDS_WORDS 1
#define CHUNK_PIXELS (GROUP_X * STRETCH / PARTS / 4 * 4)
#else
#define BLENDS_WORDS 0
#define CHUNK_PIXELS (3072 / PARTS)
#endif
#define BLENDED_FLOATS (CHUNK_PIXELS * PARTS + 64)

// NVIDIA converts integers slowly, but multiplies subnormal floats at full speed, and a small
// integer's bits are such a float. These two powers of two undo its 2^-149 without rounding.
#if BLENDS_WORDS && TARGET_PTX && SAMPLE_BYTES < 4
#define AS_SAMPLE as_float
#define WEIGHT_GAIN 0x1p126f
#define SUM_GAIN 0x1p23f
#else
#define AS_SAMPLE(bits) (SAMPLE_BYTES == 4 ? as_float(bits) : (float)(bits))
#define WEIGHT_GAIN 1.0f
#define SUM_GAIN 1.0f
#endif

// What a work-item keeps for the next output row: the sums of its source rows before `end`.
typedef struct {
    float sums[STRETCH];
    int end;
} Carry;

INLINE Ints is_missing(Floats sample, const Decoding* decoding) {
    return sample != sample || sample == decoding->nodata;
}

// Each form of blend_rows blends `count` pixels from column `left` on. They have yet to be
// multiplied by SUM_GAIN.

#if WEIGHTED || !PLAIN

INLINE void blend_rows(const Picture* picture, Span rows, Span next, Carry* carry,
                       __global const float* weights, int left, int count, __local float* blended) {
    for (int start = get_local_id(0) * LANES; start < count; start += GROUP_X * LANES) {
        const Ints x = left + min(start + lane_numbers(), (Ints)(count - 1));
        SPLIT(Floats, float) sums[PARTS];
        UNROLLED(part, PARTS) {
            sums[part].all = 0.0f;
        }
        for (int y = BEGIN(rows); y < END(rows); ++y) {
            Values pixel[CHANNELS];
            load_pixels(picture, x, (Ints)(y), pixel);
            // llvmpipe makes this load with a stale y once every work-item has left the outer loop.
            const float row_weight = weights[WEIGHT_AT(rows, clamp(y, BEGIN(rows), END(rows) - 1))];
            UNROLLED(channel, CHANNELS) {
                Floats sample = TO_FLOATS(pixel[channel]);
                Floats weight = row_weight;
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
}

#else

// Blends what is too near the buffer's end for wide loads.
INLINE void blend_samples(__global const SAMPLE* samples, uint row_step, Span rows,
                          __global const float* weights, int begin, int end,
                          __local float* blended) {
#pragma nounroll
    for (int sample = begin + get_local_id(0); sample < end; sample += GROUP_X) {
        float sum = 0.0f;
        for (int y = BEGIN(rows); y < END(rows); ++y) {
            sum =
                fma((float)samples[sample + (ulong)y * row_step], weights[WEIGHT_AT(rows, y)], sum);
        }
        blended[sample] = sum * (1.0f / SUM_GAIN);
    }
}

#if BLENDS_WORDS

#define PER_WORD (4 / SAMPLE_BYTES)
#define WORDS (STRETCH / PER_WORD)
// So many neighbouring work-items take neighbouring words.
#define ABREAST (GROUP_X < 32 ? GROUP_X : 32)

// Wider samples need more registers for each row.
#define ROWS_AT_ONCE (SAMPLE_BYTES > 1 ? 2 : UNROLLS)

// Loads up to `count` rows, all in flight together.
INLINE void load_rows(__global const SAMPLE* samples, uint row_step, bool aligned, int count,
                      uint loaded[ROWS_AT_ONCE][WORDS]) {
    if (aligned) {
        UNROLLED(row, ROWS_AT_ONCE) {
            __global const uint* first = (__global const uint*)(samples + row * (ulong)row_step);
            UNROLLED(word, WORDS) {
                if (row == 0 || row < count) {
                    loaded[row][word] = first[word * ABREAST];
                }
            }
        }
        return;
    }
    UNROLLED(row, ROWS_AT_ONCE) {
        __global const uchar* first =
            (__global const uchar*)(samples + (uint)min(row, count - 1) * (ulong)row_step);
        const uint skew = MISALIGNMENT(first, 4);
        UNROLLED(word, WORDS) {
            __global const uint* pair = (__global const uint*)(first - skew) + word * ABREAST;
            loaded[row][word] = word_between(pair[0], pair[1], skew);
        }
    }
}

// Adds `count` source rows to this output row's sums, and those from `shared` on to the next one's
// too, so that a picture that shrinks is read once.
INLINE void add_rows(__global const SAMPLE* samples, uint row_step, bool aligned, int count,
                     int shared, __global const float* weights, __global const float* next_weights,
                     float sums[STRETCH], float next_sums[STRETCH]) {
#pragma nounroll
    for (; count > 0; count -= ROWS_AT_ONCE, shared -= ROWS_AT_ONCE) {
        uint loaded[ROWS_AT_ONCE][WORDS];
        load_rows(samples, row_step, aligned, count, loaded);
        float2 pairs[ROWS_AT_ONCE];
        UNROLLED(row, ROWS_AT_ONCE) {
            pairs[row] = (float2)(row < count ? weights[row] : 0.0f,
                                  row < count && row >= shared ? next_weights[row] : 0.0f);
        }
        UNROLLED(row, ROWS_AT_ONCE) {
            if (row > 0 && row >= count) {
                break;
            }
            const float2 pair = pairs[row] * WEIGHT_GAIN;
            UNROLLED(index, STRETCH) {
                const uint bits = sample_in(loaded[row][index / PER_WORD], index % PER_WORD);
                sums[index] = fma(AS_SAMPLE(bits), pair.x, sums[index]);
                // A tap of no weight must not spread NaN.
                if (SAMPLE_BYTES < 4 || row >= shared) {
                    next_sums[index] = fma(AS_SAMPLE(bits), pair.y, next_sums[index]);
                }
            }
        }
        samples += ROWS_AT_ONCE * (ulong)row_step;
        weights += ROWS_AT_ONCE;
        next_weights += ROWS_AT_ONCE;
    }
}

INLINE void store_word_of_sums(const float* sums, __local float* to) {
#if PER_WORD == 4
    STORE_ALIGNED_LOCAL(float4, to, (float4)(sums[0], sums[1], sums[2], sums[3]));
#else
    UNROLLED(sample, PER_WORD) {
        to[sample] = sums[sample];
    }
#endif
}

INLINE void blend_rows(const Picture* picture, Span rows, Span next, Carry* carry,
                       __global const float* weights, int left, int count, __local float* blended) {
    const uint row_step = picture->source.row_step;
    __global const SAMPLE* samples = picture->samples + left * CHANNELS;
    const bool aligned = row_step % PER_WORD == 0 && MISALIGNMENT(picture->samples, 4) == 0;
    const int end = count * CHANNELS;
    // Those abreast read a whole block, and one word more, unless that might leave the buffer.
    const int block = ABREAST * STRETCH;
    const bool is_safe = (picture->source.safe_rows - END(rows)) * (long)row_step >= block;
    const int words =
        (uint)(is_safe ? end + block - 1 : max(end - 4, 0)) / block * (block / PER_WORD);
    const int first = get_local_id(0) / ABREAST * ABREAST * WORDS + get_local_id(0) % ABREAST;

    const int top = max(carry->end, BEGIN(rows));
    // The next row can carry on from this one unless it begins before what is read now.
    const bool carries = top <= BEGIN(next) && BEGIN(next) < END(next) && END(rows) <= END(next);
    carry->end = carries ? END(rows) : 0;
    if (first < words) {
        float sums[STRETCH];
        UNROLLED(index, STRETCH) {
            sums[index] = carry->sums[index];
            carry->sums[index] = 0.0f;
        }
        __global const SAMPLE* own = summed(samples + first * PER_WORD);
#if PREFETCHES
        // Neighbours ask for different rows, and spread over the block.
        const uint ahead = max(min(END(rows) + (first & 7), END(next) - 1), BEGIN(rows));
        GPU_PREFETCH(own + (ulong)ahead * row_step + (uint)first % ABREAST * (STRETCH - PER_WORD));
#endif
        add_rows(own + (ulong)(uint)top * row_step, row_step, aligned, END(rows) - top,
                 (carries ? BEGIN(next) : END(rows)) - top, weights + (rows.z + top - BEGIN(rows)),
                 weights + (next.z + top - BEGIN(next)), sums, carry->sums);
        UNROLLED(word, WORDS) {
            store_word_of_sums(sums + word * PER_WORD,
                               blended + (first + word * ABREAST) * PER_WORD);
        }
    }
    if (!is_safe) {
        blend_samples(samples, row_step, rows, weights, words * PER_WORD, end, blended);
    }
}

#else

typedef float16 Stretch;

INLINE void blend_rows(const Picture* picture, Span rows, Span next, Carry* carry,
                       __global const float* weights, int left, int count, __local float* blended) {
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
}

#endif

#endif
