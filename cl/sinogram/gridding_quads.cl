// How a GPU fills the grid: a quad of 2 x 2 cells gathers the samples near it, for PLANES x LANES
// slices at once. Nothing is scattered, so there are no atomics.

// Cells 0 and 1 are the left column.
typedef struct {
    Floats re[4][PLANES];
    Floats im[4][PLANES];
} Quad;

// With a `side` of -1, the quad holds the conjugates of the cells opposite. A work-item takes every
// ray, or its share in a `team`.
INLINE void gather(Quad* quad, Polar polar, float2 centre, float side, bool team) {
    const float2 reach = 0.5f + SAFE_REACH;
    const float4 cells = centre.xxyy + side * (float4)(-0.5f, 0.5f, -0.5f, 0.5f);
    const int2 near = rays_near(polar, centre, reach);
    for (int index = near.x + (team ? (int)index_in_group() : 0); index < near.y;
         index += team ? GROUP_SIZE : 1) {
        const Ray ray = polar.rays[index];
        const int2 inside = samples_near(polar, ray, centre, reach);
        __global const Complex* row = polar.spectra + (long)ray.angle * polar.samples;
        const float sign = side * ray.side;
#pragma unroll 4 // Several samples' loads are then in flight.
        for (int k = inside.x; k < inside.y; ++k) {
            const float4 along = window_at(fma((float4)k, ray.step.xxyy, -cells), polar.window);
            const SPLIT(float4, float) weights = {along.xxyy * along.zwzw};
            UNROLLED(plane, PLANES) {
                const Complex value = row[plane * polar.plane_step + k];
                UNROLLED(cell, 4) {
                    const Floats weight = weights.lane[cell];
                    quad->re[cell][plane] = fma(weight, value.re, quad->re[cell][plane]);
                    quad->im[cell][plane] = fma(weight, sign * value.im, quad->im[cell][plane]);
                }
            }
        }
    }
}

// The cells within `centre` of the origin, along both axes, have a kernel of their own.
KERNEL void grid_quads(GRIDDING_PARAMETERS, int centre) {
    const int y = 2 * (int)get_global_id(0);
    const int column = 2 * (int)get_global_id(1);
    const int x = first_column + column;
    if (y >= length || column >= columns || (x < centre && (y < centre || y >= length - centre))) {
        return;
    }
    const Polar polar = OWN_POLAR;
    Quad quad = {{{0.0f}}, {{0.0f}}};
#pragma unroll 1
    for (int copy = 0; copy < COPIES; ++copy) {
        const float2 middle = copy_of(convert_float2((int2)(x, y)) + 0.5f, copy, length);
        if (is_within_reach(middle, (float2)0.5f, length)) {
            gather(&quad, polar, middle, copy < 2 ? 1.0f : -1.0f, false);
        }
    }
    UNROLLED(index, 4 * PLANES) {
        const int cell = index % 4;
        const long plane = index / 4;
        if (column + cell / 2 < columns) {
            grid[(plane * columns + column + cell / 2) * length + y + cell % 2] =
                (Complex){quad.re[cell][plane], quad.im[cell][plane]};
        }
    }
}

// A whole work-group takes each quad, since one work-item would keep the device waiting.
KERNEL void grid_centre(GRIDDING_PARAMETERS, int centre) {
    const int down = 2 * (int)group_index(0) - centre;
    const int column = 2 * group_index(1);
    const Polar polar = OWN_POLAR;
    Quad quad = {{{0.0f}}, {{0.0f}}};
    gather(&quad, polar, convert_float2((int2)(first_column + column, down)) + 0.5f, 1.0f, true);
    __local Complex shares[PLANES][GROUP_SIZE + 1];
    for (int cell = 0; cell < 4; ++cell) {
        UNROLLED(plane, PLANES) {
            shares[plane][index_in_group()] = (Complex){quad.re[0][plane], quad.im[0][plane]};
            // Intel unrolls no loop with a barrier, so the cells move up to keep indices constant.
            UNROLLED(place, 3) {
                quad.re[place][plane] = quad.re[place + 1][plane];
                quad.im[place][plane] = quad.im[place + 1][plane];
            }
        }
        SYNCHRONISE();
        for (long plane = index_in_group(); plane < PLANES; plane += GROUP_SIZE) {
            Complex sum = shares[plane][0];
            for (int item = 1; item < GROUP_SIZE; ++item) {
                sum = plus(sum, shares[plane][item]);
            }
            const int y = (down < 0 ? down + length : down) + cell % 2;
            grid[(plane * columns + column + cell / 2) * length + y] = sum;
        }
        SYNCHRONISE();
    }
}
