// Forward projection by Joseph's method: a ray crosses the slice line by line, along the axis that
// it is nearer to, and interpolates linearly in each. Lanes are slices.

// A slice must come out the same whatever LANES is.
#pragma OPENCL FP_CONTRACT OFF

#include "common/fraction.cl"
#include "sinogram/stack.cl"

// A line has one zero before its pixels and two after them.
#define LINE_LENGTH(size) ((size) + 3)

// `lines` is (planes, 2, size, LINE_LENGTH): each plane's rows, and then its columns.
KERNEL void lay_out_lines(STACK(const float, in), __global Floats* lines, int size, int slices) {
    const int place = get_global_id(0);
    const int line = get_global_id(1);
    const long plane = get_global_id(2);
    if (place >= LINE_LENGTH(size) || line >= 2 * size) {
        return;
    }
    Lanes values = {0.0f};
    if (place > 0 && place <= size) {
        const int2 pixel = line < size ? (int2)(place - 1, line) : (int2)(line - size, place - 1);
        UNROLLED(lane, LANES) {
            values.lane[lane] =
                ROW(in, min((int)plane * LANES + lane, slices - 1), pixel.y)[pixel.x];
        }
    }
    lines[(plane * 2 * size + line) * LINE_LENGTH(size) + place] = values.all;
}

// `crossings` holds for each angle: how far along its line a ray moves with the next line, and with
// the next column; its length in one line; and 1 if the lines are the slice's columns.
// `axis` is a sum of two: a ray along the slice's edge feels the rounding of one in every line.
KERNEL void project(__global const Floats* lines, STACK(float, out),
                    __global const float4* crossings, int2 span, float2 axis, int size, int width,
                    int slices) {
    const int first_column = (int)get_group_id(0) * GROUP_X * RAYS + (int)get_local_id(0);
    const int angle = span.x + (int)get_global_id(1);
    const int plane = get_global_id(2);
    if (first_column >= width || angle >= span.y) {
        return;
    }
    const float4 crossing = crossings[angle];
    const float middle = 0.5f * (float)(size - 1);
    float starts[RAYS];
    Floats sums[RAYS];
    UNROLLED(ray, RAYS) {
        const float column = (float)(first_column + ray * GROUP_X) - axis.x;
        starts[ray] = fma(-axis.y, crossing.y, fma(column, crossing.y, middle + 1.0f));
        sums[ray] = 0.0f;
    }
    __global const Floats* line = lines + (2L * plane + (int)crossing.w) * size * LINE_LENGTH(size);
    const float end = (float)(size + 1);
    float offset = -middle;
    for (int step = 0; step < size; ++step, offset += 1.0f, line += LINE_LENGTH(size)) {
        UNROLLED(ray, RAYS) {
            float position = fma(offset, crossing.x, starts[ray]);
            position = position > 0.0f ? position : 0.0f;
            position = position < end ? position : end;
            uint place;
            const float share = split_fraction(position, 0, &place);
            sums[ray] = fma((Floats)(1.0f - share), line[place], sums[ray]);
            sums[ray] = fma((Floats)share, line[place + 1], sums[ray]);
        }
    }
    UNROLLED(ray, RAYS) {
        const Lanes values = {sums[ray] * crossing.z};
        const int column = first_column + ray * GROUP_X;
        UNROLLED(lane, LANES) {
            if (column < width && plane * LANES + lane < slices) {
                ROW(out, plane * LANES + lane, angle)[column] = values.lane[lane];
            }
        }
    }
}
