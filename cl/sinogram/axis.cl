// The sums behind the two searches for the rotation axis. Every array that is read or written in
// lanes has rows padded to whole lanes.

#include "sinogram/complex.cl"

// Blurs in one `direction`, (1, 0) along the columns or (0, 1) along the angles.
KERNEL void blur(STACK(const float, in), STACK(float, out), __global const float* taps, int radius,
                 int2 direction, int angles, int width) {
    const int x = (int)get_global_id(0) * LANES;
    const int angle = get_global_id(1);
    if (x >= width) {
        return;
    }
    Floats sum = 0.0f;
    for (int tap = -radius; tap <= radius; ++tap) {
        __global const float* row = ROW(in, 0, mirrored(angle + tap * direction.y, angles));
        sum += taps[radius + tap] * load_mirrored(row, x + tap * direction.x, width);
    }
    FLOATS_AT(ROW(out, 0, angle) + x) = sum;
}

// out[row][s] is the sum of first[row][x] * second[row][s - x]. `second` has zeros on both sides.
KERNEL void mirror_products(STACK(const float, first), STACK(const float, second),
                            STACK(float, out), int width) {
    const int s = (int)get_global_id(0) * LANES;
    const uint row = get_global_id(1);
    if (s > 2 * width - 2) {
        return;
    }
    Floats sum = 0.0f;
    for (int x = max(0, s - width + 1); x < min(width, s + LANES); ++x) {
        sum += ROW(first, 0, row)[x] * FLOATS_AT(ROW(second, 0, row) + (s - x));
    }
    FLOATS_AT(ROW(out, 0, row) + s) = sum;
}

// (step * index) % period, one index after another.
INLINE int next_phase(int phase, int step, int period) {
    return phase + step >= period ? phase + step - period : phase + step;
}

#define FREQUENCIES 4

// The DFT down each column, over twice the number of angles: spectra[re, im][x][f] for the
// frequency lowest + f. turns[k] is exp(2 pi i k / (2 * angles)).
KERNEL void column_spectra(STACK(const float, in), STACK(float, spectra),
                           __global const float2* turns, int lowest, int angles, int width) {
    const int x = (int)get_global_id(0) * LANES;
    const int first = (int)get_global_id(1) * FREQUENCIES;
    if (x >= width) {
        return;
    }
    Complex sums[FREQUENCIES];
    int phases[FREQUENCIES];
    UNROLLED(f, FREQUENCIES) {
        sums[f] = splat(0.0f);
        phases[f] = 0;
    }
    for (int angle = 0; angle < angles; ++angle) {
        const Floats values = FLOATS_AT(ROW(in, 0, angle) + x);
        UNROLLED(f, FREQUENCIES) {
            sums[f] = plus(sums[f], scaled(conjugate(splat(turns[phases[f]])), values));
            phases[f] = next_phase(phases[f], min(lowest + first + f, angles), 2 * angles);
        }
    }
    UNROLLED(f, FREQUENCIES) {
        Lanes re = {sums[f].re};
        Lanes im = {sums[f].im};
        for (int lane = 0; lane < LANES && x + lane < width; ++lane) {
            ROW(spectra, 0, x + lane)[first + f] = re.lane[lane];
            ROW(spectra, 1, x + lane)[first + f] = im.lane[lane];
        }
    }
}

// Sums of spectrum[x] * cos(w x) and of spectrum[x] * sin(w x), which serve both signs of w.
typedef struct {
    Complex by_cosine;
    Complex by_sine;
} Sums;

INLINE Sums with_term(Sums sums, Complex value, float2 turn) {
    return (Sums){plus(sums.by_cosine, scaled(value, turn.x)),
                  plus(sums.by_sine, scaled(value, turn.y))};
}

// The sum of spectrum[x] * exp(i sign w x).
INLINE Complex turned(Sums sums, float sign) {
    return plus(sums.by_cosine, scaled(times_i(sums.by_sine), sign));
}

// What the DFT of the mirror image about s / 2 takes from the columns in `sums`.
INLINE Complex reflected(Sums sums, float2 turn_of_s, float sign) {
    return times(turned(sums, sign), splat((float2)(turn_of_s.x, -sign * turn_of_s.y)));
}

typedef struct {
    Sums all_columns;
    Complex reversal; // Turns the conjugate spectrum into that of the rows in reverse, below.
    Floats parity;    // Moves a spectrum to the lower half of the picture.
} Picture;

// The modulus at both signs of w, for the mean of two mirror images that replace `replaced`.
INLINE Floats moduli(Picture picture, Sums replaced, Sums first, float2 first_turn, Sums second,
                     float2 second_turn) {
    Floats total = 0.0f;
    UNROLLED(side, 2) {
        const float sign = side == 0 ? 1.0f : -1.0f;
        const Complex mirror =
            plus(reflected(first, first_turn, sign), reflected(second, second_turn, sign));
        const Complex kept = minus(turned(picture.all_columns, sign), turned(replaced, sign));
        const Complex lower =
            plus(scaled(mirror, 0.5f * picture.parity), times(picture.reversal, conjugate(kept)));
        const Complex value = plus(turned(picture.all_columns, -sign), lower);
        total += sqrt(value.re * value.re + value.im * value.im);
    }
    return total;
}

// Scores the sinogram stacked on its mirror image about s / 2, for s from trials.x to trials.y in
// steps of 1 / `steps` (1 or 2). A work-item owns one frequency along the columns and LANES along
// the angles. As s grows the mirrored range gains or loses one column, so a trial costs a few
// operations, not a transform. The rows of `facts` hold, for each angular frequency, the reversal,
// the parity and the highest frequency along the columns that counts.
KERNEL void seam_scores(STACK(const float, spectra), STACK(const float, facts),
                        STACK(float, scores), __global const float2* turns, int2 trials, int steps,
                        int lowest, int frequencies, int width) {
    const int f = (int)get_global_id(0) * LANES;
    const int w = lowest + (int)get_global_id(1);
    if (f >= frequencies || ROW(facts, 0, 3)[f + LANES - 1] < (float)w) {
        return;
    }
#define SPECTRUM(x)                                                                                \
    (Complex) {                                                                                    \
        FLOATS_AT(ROW(spectra, 0, x) + f), FLOATS_AT(ROW(spectra, 1, x) + f)                       \
    }
#define FACT(row) FLOATS_AT(ROW(facts, 0, row) + f)
#define TURN(x) turns[(uint)(x) * (uint)w % (uint)width]
    const Sums nothing = {splat(0.0f), splat(0.0f)};
    Picture picture = {nothing, {FACT(0), FACT(1)}, FACT(2)};
    Sums inside = nothing;
    int phase = 0;
    for (int x = 0; x < width; ++x) {
        picture.all_columns = with_term(picture.all_columns, SPECTRUM(x), turns[phase]);
        if (x <= trials.x && x > trials.x - width) {
            inside = with_term(inside, SPECTRUM(x), turns[phase]);
        }
        phase = next_phase(phase, w, width);
    }
    const Floats weight = FACT(3) >= (float)w ? (Floats)(2 * w == width ? 0.5f : 1.0f) : 0.0f;
    for (int s = trials.x; s <= trials.y; ++s) {
        __global float* score = ROW(scores, get_global_id(1), (s - trials.x) * steps) + f;
        const Floats whole = moduli(picture, inside, inside, TURN(s), inside, TURN(s));
        FLOATS_AT(score) = FLOATS_AT(score) + weight * whole;

        const bool grows = s < width - 1;
        const int moved = grows ? s + 1 : s + 1 - width;
        const Sums next = with_term(inside, SPECTRUM(moved), grows ? TURN(moved) : -TURN(moved));
        if (steps == 2 && s < trials.y) {
            // Half-way, one edge column has no partner to be interpolated with.
            const int edge = grows ? 0 : width - 1;
            const Sums trimmed = with_term(grows ? next : inside, SPECTRUM(edge), -TURN(edge));
            const Floats between = moduli(picture, grows ? inside : next, grows ? inside : trimmed,
                                          TURN(s), grows ? trimmed : next, TURN(s + 1));
            score += scores_steps.y;
            FLOATS_AT(score) = FLOATS_AT(score) + weight * between;
        }
        inside = next;
    }
}
