// How a CPU walks in resize_fixed_walk.cl: a work-item takes a strip, and a step has LANES rows.
// Each pass has the other axis in its lanes, so that it multiplies whole vectors by one weight,
// and squares of LANES x LANES are transposed between the two.
//
// PASSES  a strip has at most LANES times as many columns

#include "common/prefetch.cl"
#include "common/transpose.cl"
#include "imaging/resize_fixed_pixels.cl"

#define QUADS (LANES / 4)
// Quads of columns that are transposed at once, which the first cache holds.
#define CHUNK 32

typedef struct {
    // With a lane for each row.
    Ints across[PASSES * LANES][CHANNELS];
    // With a lane for each column.
    Ints filtered[PASSES][CHANNELS][LANES];
    Ints carried[CARRIED_ROWS][PASSES][CHANNELS];
    int left;
    int columns;
    int passes;
} Strip;

#define DECLARE_STRIP(strip) Strip strip
#define CARRIED(strip, slot, pass, channel) (strip)->carried[slot][pass][channel]

// A row is read a block at a time: the vectors of four bytes from one word in each lane, or else
// those of one pixel's channels. Blocks start at a sample or at a pixel, likewise.
#if LOADS_WORDS

#define BLOCK_PARTS 4

static Ints words_near_the_end(__global const uchar* row, int start, int end) {
    SPLIT(Ints, uchar) bytes;
    for (int byte = 0; byte < 4 * LANES; ++byte) {
        bytes.lane[byte] = row[min(start + byte, end - 1)];
    }
    return bytes.all;
}

INLINE Ints load_row_words(const Picture* picture, int start, int y) {
    __global const uchar* row = row_of(picture, y);
    const int end = picture->source.across.from * CHANNELS;
    if (y >= picture->source.safe_rows && start + 4 * LANES > end) {
        return words_near_the_end(row, start, end);
    }
    return UNALIGNED(Ints, row + start);
}

INLINE void load_parts(const Picture* picture, int start, int y, Ints parts[BLOCK_PARTS]) {
    const Ints words = load_row_words(picture, start, y);
    UNROLLED(byte, 4) {
        parts[byte] = words >> 8 * byte & 0xff;
    }
}

#else

#define BLOCK_PARTS CHANNELS

INLINE void load_parts(const Picture* picture, int start, int y, Ints parts[BLOCK_PARTS]) {
    load_weighted_pixels(picture, start + lane_numbers(), y, parts);
}

#endif

// One block, filtered down for the output row `y`.
INLINE void filter_down(const Picture* picture, __global const int4* weights, int start, int y,
                        Ints sums[BLOCK_PARTS]) {
    const int bits = picture->source.down.bits;
    const Span row = span_of_output_row(picture, y);
    UNROLLED(part, BLOCK_PARTS) {
        sums[part] = 1 << (bits - 1);
    }
#pragma nounroll
    for (int tap = 4 * BEGIN(row); tap < 4 * END(row); ++tap) {
        const int weight = ((__global const int*)(weights + WEIGHT_AT(row, tap >> 2)))[tap & 3];
        Ints parts[BLOCK_PARTS];
        load_parts(picture, start, nearest_row(picture, tap), parts);
        UNROLLED(part, BLOCK_PARTS) {
            sums[part] += parts[part] * weight;
        }
    }
    UNROLLED(part, BLOCK_PARTS) {
        sums[part] = to_byte(sums[part], bits);
    }
}

// Gives each sample of `count` quads, from `chunk` on, a vector with a lane for each row.
INLINE void stage(Ints* staged, const Picture* picture, __global const int4* weights, int step,
                  int chunk, int count) {
#if LOADS_WORDS
    for (int sample = 0; sample < 4 * count * CHANNELS; sample += 4 * LANES) {
        const int start = 4 * chunk * CHANNELS + sample;
        Ints square[LANES];
        if (ROWS_FIRST) {
            Ints rows[LANES];
#pragma nounroll
            for (int row = 0; row < LANES; ++row) {
                Ints bytes[4];
                filter_down(picture, weights, start, 4 * step + row, bytes);
                rows[row] = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24;
            }
            UNROLLED(row, LANES) {
                square[row] = rows[row];
            }
        } else {
            UNROLLED(row, LANES) {
                CPU_PREFETCH(row_of(picture, 4 * step + row + LANES) + start);
                square[row] = load_row_words(picture, start, nearest_row(picture, 4 * step + row));
            }
        }
        transpose(square);
        UNROLLED(byte, 4 * LANES) {
            staged[sample + byte] = square[byte / 4] >> 8 * (byte % 4) & 0xff;
        }
    }
#else
    for (int pixel = 0; pixel < 4 * count; pixel += LANES) {
        Ints squares[CHANNELS][LANES];
#pragma nounroll
        for (int row = 0; row < LANES; ++row) {
            Ints parts[CHANNELS];
            if (ROWS_FIRST) {
                filter_down(picture, weights, 4 * chunk + pixel, 4 * step + row, parts);
            } else {
                load_parts(picture, 4 * chunk + pixel, nearest_row(picture, 4 * step + row), parts);
            }
            UNROLLED(channel, CHANNELS) {
                squares[channel][row] = parts[channel];
            }
        }
        UNROLLED(channel, CHANNELS) {
            transpose(squares[channel]);
            UNROLLED(column, LANES) {
                staged[(pixel + column) * CHANNELS + channel] = squares[channel][column];
            }
        }
    }
#endif
}

INLINE void open_strip(Strip* strip, const Picture* picture, int left, int right) {
    strip->left = left;
    strip->columns = right - left;
    strip->passes = (strip->columns + LANES - 1) / LANES;
}

INLINE void filter_step(Strip* strip, const Picture* picture, __global const int4* weights,
                        int step) {
    __global const Span* columns = (__global const Span*)picture->columns + strip->left;
    const int bits = picture->source.across.bits;
    for (int x = 0; x < strip->passes * LANES; ++x) {
        UNROLLED(channel, CHANNELS) {
            strip->across[x][channel] = 1 << (bits - 1);
        }
    }
    Ints staged[4 * CHUNK * CHANNELS];
    const int end = END(columns[strip->columns - 1]);
    int unfinished = 0;
    for (int chunk = BEGIN(columns[0]); chunk < end; chunk += CHUNK) {
        const int chunk_end = min(chunk + CHUNK, end);
        stage(staged, picture, weights, step, chunk, chunk_end - chunk);
        for (int x = unfinished; x < strip->columns && BEGIN(columns[x]) < chunk_end; ++x) {
            const Span column = columns[x];
            Ints sums[CHANNELS];
            UNROLLED(channel, CHANNELS) {
                sums[channel] = strip->across[x][channel];
            }
#pragma nounroll
            for (int quad = max(BEGIN(column), chunk); quad < min(END(column), chunk_end); ++quad) {
                __global const int* four = (__global const int*)(weights + WEIGHT_AT(column, quad));
                const Ints* samples = staged + 4 * CHANNELS * (quad - chunk);
                UNROLLED(sample, 4 * CHANNELS) {
                    sums[sample % CHANNELS] += samples[sample] * four[sample / CHANNELS];
                }
            }
            UNROLLED(channel, CHANNELS) {
                strip->across[x][channel] = sums[channel];
            }
            unfinished += END(column) <= chunk_end;
        }
    }
    for (int pass = 0; pass < strip->passes; ++pass) {
        UNROLLED(channel, CHANNELS) {
            Ints square[LANES];
            UNROLLED(column, LANES) {
                square[column] = to_byte(strip->across[pass * LANES + column][channel], bits);
            }
            transpose(square);
            UNROLLED(row, LANES) {
                strip->filtered[pass][channel][row] = square[row];
            }
        }
    }
}

INLINE void add_rows(const Strip* strip, int pass, Span row, int step, const int4 weights[QUADS],
                     Ints sums[CHANNELS]) {
    UNROLLED(quad, QUADS) {
        if (has_quad(row, step + quad)) {
            const int4 four = weights[quad];
            UNROLLED(channel, CHANNELS) {
                const Ints* rows = strip->filtered[pass][channel] + 4 * quad;
                sums[channel] +=
                    rows[0] * four.x + rows[1] * four.y + rows[2] * four.z + rows[3] * four.w;
            }
        }
    }
}

INLINE void pick_row(const Strip* strip, int pass, int row, Ints bytes[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        bytes[channel] = strip->filtered[pass][channel][row];
    }
}
