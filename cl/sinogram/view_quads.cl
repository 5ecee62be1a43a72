// Reads one angle's window for a quad of 2 x 2 neighbouring pixels. They fall between four columns,
// which are loaded once for all of them. The sums have the same bits as pixel by pixel.

#include "sinogram/view_taps.cl"

// `offset` is from the column to the pixel.
INLINE float column_weight(float offset, View view) {
#if TARGET_PTX
    float weight;
    __asm__("fma.rn.sat.f32 %0, %1, %2, 0f3F800000;"
            : "=f"(weight)
            : "f"(fabs(offset)), "f"(-SHARPNESS(view)));
    return weight;
#else
    return fmax(fma(fabs(offset), -SHARPNESS(view), 1.0f), 0.0f);
#endif
}

// The quad starts at pixel `i` of two rows of a block. Its corners are numbered across and then
// down, and `least` is the one that falls furthest left. That one reaches only the first two
// columns, the opposite corner the last three, and the others the first three.
INLINE void add_quad(RowSums rows[2], int i, __local const Column windows[PLANES][WINDOW],
                     View view, Across upper, Across lower, int least) {
    const float positions[4] = {upper.lane[i], upper.lane[i + 1], lower.lane[i], lower.lane[i + 1]};
    uint place;
    const float first =
        positions[least] - split_fraction(positions[least], view.first_column, &place);
    UNROLLED(column, 4) {
        Floats values[PLANES];
        UNROLLED(plane, PLANES) {
            values[plane] = columns_from(windows[plane], place)[column];
        }
        UNROLLED(corner, 4) {
            const int apart = corner ^ least;
            if (apart == 3 ? column > 0 : column < (apart == 0 ? 2 : 3)) {
                const float weight =
                    column_weight(positions[corner] - (first + (float)column), view);
                UNROLLED(plane, PLANES) {
                    Floats* sum = &rows[corner / 2].pixel[plane][i + corner % 2];
                    *sum = fma((Floats)weight, values[plane], *sum);
                }
            }
        }
    }
}
