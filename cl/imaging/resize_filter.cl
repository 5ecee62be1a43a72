// Resampling in floats with any number of taps. A work-group takes a strip of columns down a band
// of rows. For each it blends source rows into local memory, and then each work-item blends its own
// LANES columns of that.
//
// ROUNDS               the result is rounded half up, as if stored in 8 bits
// HOLES_UNDER_CENTRES  a result has no data if the source pixel under it has none

#include "imaging/resize_filter_rows.cl"
#include "imaging/resize_finish.cl"

// A CPU adds to all of a pixel's sums at once, and to one more if there are three.
#if LANES > 1 && PARTS > 1 && PARTS <= 4
typedef SPLIT(float4, float) Sums;
#define SUMS 4
#else
typedef struct {
    float lane[PARTS];
} Sums;
#define SUMS PARTS
#endif

// Each form of blend_column adds the column's taps from `chunk` to `chunk_end`, which are those in
// `blended`.

#if LANES == 1

// A quad of pixels at a time: single loads at some strides would all meet in a few banks.
INLINE void blend_column(Sums* sums, Span column, __global const float* weights,
                         __local const float* blended, int chunk, int chunk_end) {
    const uint first = max(BEGIN(column), chunk);
    const int end = min(END(column), chunk_end);
    __global const float4* four = (__global const float4*)weights +
                                  (column.z + (first / 4 - (uint)BEGIN(column) / 4) * column.w);
    __local const float4* quad = (__local const float4*)blended + (first - chunk) / 4 * PARTS;
#pragma nounroll
    for (int left = (int)first < end ? end - (first & -4) : 0; left > 0; left -= 4) {
        const SPLIT(float4, float) taps = {*four};
        SPLIT(float4, float) samples[PARTS];
        UNROLLED(part, PARTS) {
            samples[part].all = quad[part];
        }
        UNROLLED(index, 4 * PARTS) {
            // Under a tap of no weight there may be anything.
            if (taps.lane[index / PARTS] != 0.0f) {
                sums->lane[index % PARTS] =
                    fma(samples[index / 4].lane[index % 4], taps.lane[index / PARTS],
                        sums->lane[index % PARTS]);
            }
        }
        four += (uint)column.w;
        quad += PARTS;
    }
}

#else

INLINE void blend_column(Sums* sums, Span column, __global const float* weights,
                         __local const float* blended, int chunk, int chunk_end) {
    const int first = max(BEGIN(column), chunk);
    weights += WEIGHT_AT(column, first);
    for (int tap = first; tap < min(END(column), chunk_end); ++tap, ++weights) {
        __local const float* pixel = blended + (tap - chunk) * PARTS;
#if PARTS > 1 && PARTS <= 4
        sums->all = fma(UNALIGNED_LOCAL(float4, pixel), (float4)*weights, sums->all);
#else
        UNROLLED(part, PARTS) {
            sums->lane[part] = fma(pixel[part], *weights, sums->lane[part]);
        }
#endif
    }
}

#endif

#if HAS_NODATA

// The source pixel under the centre of an output column or row.
INLINE Ints under_centre(const Axis* axis, Ints place) {
    const LANED(long) index =
        LANED(convert_long)(clamp(place - axis->start, (Ints)(0), (Ints)(axis->to - 1)));
    return TO_INTS((2 * index + 1) * (long)axis->from / (2 * (long)axis->to));
}

// Only a mean over a box makes do with any of its samples. A blend has data where the source pixel
// under it has, so that the valid area does not grow.
INLINE void find_holes(const Picture* picture, uint x, uint y, Ints holes[CHANNELS]) {
    const Source* source = &picture->source;
    const Ints row = under_centre(&source->down, (Ints)(y));
    Values pixel[CHANNELS];
    load_pixels(picture, under_centre(&source->across, (int)x + lane_numbers()),
                clamp(row, (Ints)(source->first_row), (Ints)(source->end_row - 1)), pixel);
    UNROLLED(channel, CHANNELS) {
        holes[channel] = is_missing(TO_FLOATS(pixel[channel]), &picture->decoding);
    }
}

// Moves a valid result off the value that would mark it as missing.
INLINE Floats unlike(Floats value, float nodata) {
#if OUT_BITS
    const float other = nodata < (1 << OUT_BITS) - 1 ? nodata + 1.0f : nodata - 1.0f;
    return TO_FLOATS(to_stored(value)) == nodata ? (Floats)(other) : value;
#else
    const float other = nodata == 0.0f ? FLT_MIN : as_float(as_int(nodata) + 1);
    return value == nodata ? (Floats)(other) : value;
#endif
}

#endif

INLINE Floats part_of(const Sums sums[LANES], int part) {
    SPLIT(Floats, float) totals;
    UNROLLED(lane, LANES) {
        totals.lane[lane] = sums[lane].lane[part];
    }
    return totals.all;
}

INLINE void finish_sums(const Picture* picture, const Sums sums[LANES], const Output* output,
                        uint x, uint y, Floats values[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
#if WEIGHTED
        const Floats weight = part_of(sums, CHANNELS + channel);
        const Floats mean =
            weight > 0.0f ? divide(part_of(sums, channel), weight, 1.0f / weight) : (Floats)(0.0f);
#else
        const Floats mean =
            divide(part_of(sums, channel) * SUM_GAIN, (Floats)(picture->source.divisor),
                   (Floats)(picture->source.inverse_divisor));
#endif
        values[channel] = ROUNDS ? TO_FLOATS(TO_INTS(mean + 0.5f)) : mean;
    }
    normalise(values, output);
#if HAS_NODATA
    Ints holes[CHANNELS] = {0};
    if (HOLES_UNDER_CENTRES) {
        find_holes(picture, x, y, holes);
    }
    const float nodata = picture->decoding.nodata;
    UNROLLED(channel, CHANNELS) {
        const Ints has_data = part_of(sums, CHANNELS + channel) > 0.0f && holes[channel] == 0;
        values[channel] = has_data ? unlike(values[channel], nodata) : (Floats)(nodata);
    }
#endif
}

// AMD's scalar registers cannot hold all of this beside what the loops need.
INLINE void keep_in_each_lane(Output* output) {
#ifdef __AMDGCN__
    UNROLLED(channel, CHANNELS) {
        __asm__(""
                : "+v"(output->mean[channel]), "+v"(output->std[channel]),
                  "+v"(output->inverse_std[channel]), "+v"(output->pad[channel]));
    }
    __asm__("" : "+v"(output->scale), "+v"(output->row_step), "+v"(output->plane_step));
#endif
}

CAPPED_KERNEL void resize_filter(PICTURE_PARAMETERS, uint strip, uint band,
                                 __global Stored* restrict out, ulong out_offset, Output output) {
    __local float blended[BLENDED_FLOATS] __attribute__((aligned(64)));

    keep_in_each_lane(&output);
    const uint left = group_index(0) * strip;
    const uint right = min(left + strip, output.width);
    const uint x = left + (uint)get_local_id(0) * LANES;
    const uint top = group_index(1) * band;
    const uint bottom = min(top + band, output.height);
    const uint index = group_index(2);
    const Picture picture = PICTURE_AT(index);
    const Target target = first_row(out + out_offset, &output, &picture.source, index);
    __global const float* weights = (__global const float*)tables;
    __global const Span* columns = (__global const Span*)picture.columns;
    __global const Span* rows = (__global const Span*)picture.rows;
    const int begin = BEGIN(columns[left]) & -4;
    const int end = END(columns[right - 1]);
    Span own[LANES];
    UNROLLED(lane, LANES) {
        own[lane] = x + lane < right ? columns[x + lane] : (Span)(0);
    }

    Carry carry = {{0.0f}, 0};
    Span next = rows[top];
    for (uint y = top; y < bottom; ++y) {
        const Span row = next;
        next = y + 1 < bottom ? rows[y + 1] : (Span)(0);
        Sums sums[LANES];
        UNROLLED(lane, LANES) {
            UNROLLED(part, SUMS) {
                sums[lane].lane[part] = 0.0f;
            }
        }
        for (int chunk = BEGIN(row) == END(row) ? end : begin; chunk < end; chunk += CHUNK_PIXELS) {
            const int chunk_end = min(chunk + CHUNK_PIXELS, end);
            // A work-item can carry the sums of only one chunk.
            blend_rows(&picture, row, end - begin > CHUNK_PIXELS ? (Span)(0) : next, &carry,
                       weights, chunk, chunk_end - chunk, blended);
            barrier(CLK_LOCAL_MEM_FENCE);
            UNROLLED(lane, LANES) {
                blend_column(&sums[lane], own[lane], weights, blended, chunk, chunk_end);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (x < right) {
            SPLIT(Ints, int) is_padding;
            UNROLLED(lane, LANES) {
                is_padding.lane[lane] =
                    BEGIN(row) == END(row) || BEGIN(own[lane]) == END(own[lane]);
            }
            Floats values[CHANNELS];
            finish_sums(&picture, sums, &output, x, y, values);
            pad_where(is_padding.all, values, &output);
            deliver(values, &output, rows_down(target, &output, y), x);
        }
    }
}
