// Gives each value of a sorted column back the angle that its rank came from. A group takes a band
// of angles in COLUMNS neighbours, so that it writes whole pieces of rows.

#include "sinogram/workspace.cl"

// `values` and `origins` are (slices, width, pitch). In the workspace a column has `room` entries.
KERNEL void unsort_columns(__global const float* values, __global const ushort* origins,
                           STACK(float, out), int angles, int pitch, int band, int room, int width,
                           SHARED Floats* workspace, ulong2 jobs) {
    SHARED float* columns = (SHARED float*)OWN_PART(workspace, COLUMNS * room / LANES);
    const uint blocks = (width + COLUMNS - 1) / COLUMNS;
    const uint bands = (angles + band - 1) / band;
    FOR_JOBS(job, jobs) {
        const int top = (int)((uint)job % bands) * band;
        const int left = (int)((uint)job / bands % blocks) * COLUMNS;
        const uint slice = (uint)job / bands / blocks;
        const int count = min(COLUMNS, width - left);
        for (int column = 0; column < count; ++column) {
            const long first = ((long)slice * width + left + column) * pitch;
            FOR_SHARE(quad, pitch / 4) {
                const SPLIT(float4, float) four = {LOAD_ALIGNED(float4, values + first + 4 * quad)};
                const SPLIT(ushort4, ushort)
                    places = {LOAD_ALIGNED(ushort4, origins + first + 4 * quad)};
                UNROLLED(i, 4) {
                    // Other bands' values land on a spare entry, which saves a CPU a branch.
                    const uint place = min((uint)(places.lane[i] - top), (uint)band);
                    if (GROUP_X == 1 || place < (uint)band) {
                        columns[column * room + place] = four.lane[i];
                    }
                }
            }
        }
        SYNCHRONISE();
        const int rows = min(band, angles - top);
        FOR_SHARE(piece, (rows + LANES - 1) / LANES * (COLUMNS / LANES)) {
            const int row = (int)((uint)piece / (COLUMNS / LANES)) * LANES;
            const int x = (int)((uint)piece % (COLUMNS / LANES)) * LANES;
            if (x < count) {
                Floats square[LANES];
                UNROLLED(i, LANES) {
                    square[i] =
                        *(SHARED const Floats*)(columns + min(x + i, count - 1) * room + row);
                }
                store_square(ROW(out, slice, top + row) + left + x, out_steps.y, rows - row,
                             count - x, square);
            }
        }
        SYNCHRONISE();
    }
}
