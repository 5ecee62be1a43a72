// Nearest and linear resampling. A work-item makes PASSES x LANES pixels in each of ROWS rows.

#include "imaging/resize_blend.cl"

// Either defines make_rows.
#if LANES == 1
#include "imaging/resize_pixels.cl"
#else
#include "imaging/resize_lines.cl"
#endif

KERNEL void resize(PICTURE_PARAMETERS, __global Stored* restrict out, ulong out_offset,
                   Output output) {
    const uint top = (uint)get_global_id(1) * ROWS;
    const uint index = (uint)get_global_id(2);
    if (top >= output.height) {
        return;
    }
    const Picture picture = PICTURE_AT(index);
    const Target target = first_row(out + out_offset, &output, &picture.source, index);
    make_rows(&picture, &output, rows_down(target, &output, top));
}
