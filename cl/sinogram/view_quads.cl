// Reads one angle's window for a quad of 2 x 2 neighbouring pixels. They fall between four columns,
// which are loaded once for all of them. Corners are numbered across and then down, and the first
// falls furthest left, between the first two columns.

#include "sinogram/view_taps.cl"

// a - b, clamped to [0, 1].
INLINE float ramp(float a, float b) {
#if TARGET_PTX
    float share;
    __asm__("sub.sat.f32 %0, %1, %2;" : "=f"(share) : "f"(a), "f"(b));
    return share;
#else
    return clamp(a - b, 0.0f, 1.0f);
#endif
}

#define SUM(corner) rows[(corner) / 2].pixel[plane][i + (corner) % 2]

// Each pixel is the second column's value plus shares of the steps between the columns. That value
// is summed once, in `common`, unless a corner misses the detector, which only one `near_edge` can.
INLINE void add_quad(RowSums rows[2], Floats common[PLANES], int i,
                     __local const Floats windows[2 * PLANES][WINDOW], View view, Across upper,
                     Across lower, bool near_edge, int width) {
    const float positions[4] = {upper.lane[i], upper.lane[i + 1], lower.lane[i], lower.lane[i + 1]};
    uint place;
    const float past = split_fraction(positions[0], view.first_column, &place);
    const bool rounded_up = near_edge && past < 0.0f;
    const float second = positions[0] - past + (rounded_up ? 0.0f : 1.0f);
    place -= rounded_up;
    bool hits[4];
    UNROLLED(corner, 4) {
        hits[corner] = !near_edge || as_uint(positions[corner]) <= as_uint((float)(width - 1));
    }
    const bool whole = hits[0] && hits[3];
    UNROLLED(plane, PLANES) {
        const Floats value = columns_from(windows[plane], place)[1];
        common[plane] = fma((Floats)(whole ? 1.0f : 0.0f), value, common[plane]);
        UNROLLED(corner, 4) {
            if (near_edge) {
                SUM(corner) =
                    fma((Floats)(!whole && hits[corner] ? 1.0f : 0.0f), value, SUM(corner));
            }
        }
    }
    UNROLLED(gap, 3) {
        Floats steps[PLANES];
        UNROLLED(plane, PLANES) {
            steps[plane] = columns_from(windows[PLANES + plane], place)[gap];
        }
        UNROLLED(corner, 4) {
            if (gap == 0 ? corner < 3 : gap == 1 ? corner > 0 : corner == 3) {
                const float share =
                    gap == 0 ? -ramp(second, positions[corner])
                             : ramp(positions[corner], gap == 1 ? second : second + 1.0f);
                UNROLLED(plane, PLANES) {
                    SUM(corner) =
                        fma((Floats)(hits[corner] ? share : 0.0f), steps[plane], SUM(corner));
                }
            }
        }
    }
}
