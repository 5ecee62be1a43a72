// Nearest and linear resampling. A work-item makes PASSES x LANES pixels in each of ROWS rows.

#include "imaging/resize_blend.cl"

// Either defines make_rows.
#if LANES == 1
#include "imaging/resize_pixels.cl"
#else
#include "imaging/resize_lines.cl"
#endif

KERNEL void resize(__global const SAMPLE* restrict input, ulong input_offset, ulong input_step,
                   __global const int* restrict tables, uint table_step, uint first_row_word,
                   __global Stored* restrict out, ulong out_offset, Output output) {
    const uint top = (uint)get_global_id(1) * ROWS;
    const uint index = (uint)get_global_id(2);
    if (top >= output.height) {
        return;
    }
    __global const int* table = tables + index * table_step;
    const Source source = *(__global const Source*)table;
    const Picture picture = {input + (input_offset + index * input_step + source.offset), source,
                             table + SOURCE_WORDS, table + first_row_word};
    make_rows(&picture, &output,
              out + (out_offset + index * output.picture_step + top * output.row_step), top);
}
