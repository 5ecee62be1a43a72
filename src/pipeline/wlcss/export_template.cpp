#include "pipeline/wlcss/export_template.hpp"

namespace powertrain::io::c_source {

const std::string_view usage = R"(
 *     static gestures_state state;   // all zeros, or after gestures_reset(&state)
 *     gestures_hit hit;
 *     if (gestures_push(&state, sample, &hit))   // const double sample[GESTURES_CHANNELS]
 *         use(gestures_label(hit.gesture), hit.start, hit.end, hit.score);
 *     while (gestures_finish(&state, &hit))      // if the recording ends: its last hits
 *         use(...);
 *
 * A hit comes GESTURES_DELAY samples after its end. Samples count from 0, and must be finite and in
 * the units and at the rate of the training data. The hits are those of `powertrain wlcss spot`
 * wherever a double has 64 bits. Include it in one source file: each has its own copy of the tables.
)";

const std::string_view tracing = R"(
/* Moves a template's column on by one row of levels, which is null once the recording has ended.
 * Returns 1 if the template's pending peak is now known to be the first maximum within its length. */
static inline int gestures_trace(gestures_state* state, uint32_t pattern, const gestures_level* levels) {
    const uint32_t first = gestures_first_rows[pattern];
    const uint32_t length = gestures_first_rows[pattern + 1] - first;
    const int32_t* set = gestures_parameters[gestures_classes[pattern]];
    if (state->peak_age[pattern] != 0) {
        ++state->peak_age[pattern];
    }
    if (levels) {
        /* A span counts the rows of levels since the path to a cell began. */
        int32_t diagonal = 0, score = 0, moved;
        gestures_span diagonal_span = 0, span = 0;
        int highest;
        for (uint32_t row = first; row < first + length; ++row) {
            const gestures_level* expected = gestures_templates + row * GESTURES_WIDTH;
            const int32_t left = state->scores[row], up = score;
            const gestures_span left_span = state->spans[row], up_span = span;
            int32_t distance = 0;
            for (int at = 0; at < GESTURES_WIDTH; ++at) {
                distance += GESTURES_DISTANCE((int32_t)expected[at], (int32_t)levels[at]);
            }
            if (distance <= set[2] || (diagonal >= up && diagonal >= left)) {
                score = diagonal;
                span = GESTURES_LONGER(diagonal_span);
            } else {
                score = up >= left ? up : left;
                span = up >= left ? up_span : GESTURES_LONGER(left_span);
            }
            score += distance <= set[2] ? set[0] : -set[1] * distance;
            state->scores[row] = (gestures_score)score;
            state->spans[row] = span;
            diagonal = left;
            diagonal_span = left_span;
        }
        highest = score >= gestures_thresholds[pattern];
        moved = score;
        for (uint32_t age = 0; age < length; ++age) {
            const int32_t earlier = state->history[first + age];
            highest = highest && (earlier < score || age >= state->ticks);
            state->history[first + age] = (gestures_score)moved;
            moved = earlier;
        }
        if (highest) {
            state->peak_score[pattern] = (gestures_score)score;
            state->peak_span[pattern] = span;
            state->peak_age[pattern] = 1;
        }
    }
    if (state->peak_age[pattern] <= length) {
        return 0;
    }
    state->peak_age[pattern] = 0;
    return 1;
}
)";

const std::string_view with_frames = R"(
/* Index 0 of the per-frame arrays is the newest frame. Each holds the best candidate whose core,
 * its span less an eighth at each end, has that frame. */
static inline void gestures_enter(gestures_state* state, uint32_t pattern) {
    const uint32_t length = gestures_first_rows[pattern + 1] - gestures_first_rows[pattern];
    const uint32_t span = state->peak_span[pattern];
    const int64_t reward = gestures_parameters[0][0];
    int64_t gain = state->peak_score[pattern];
    if (length > 2 * span || span > 2 * length) {
        return;
    }
    gain -= span < length ? reward * (length - span) / 2 : 0;
    for (uint32_t age = length; age < length + span; ++age) {
        gain -= state->quiet[age] ? reward : 0;
    }
    if (gain < gestures_thresholds[pattern]) {
        return;
    }
    for (uint32_t age = length + span / 8; age < length + span - span / 8; ++age) {
        if (gain > state->gain[age] ||
            (gain == state->gain[age] &&
             (length > state->end_age[age] || (length == state->end_age[age] && pattern < state->owner[age])))) {
            state->gain[age] = (gestures_score)gain;
            state->end_age[age] = (gestures_span)length;
            state->span[age] = (gestures_span)span;
            state->owner[age] = (gestures_index)pattern;
        }
    }
}

static inline int gestures_is_quiet(gestures_state* state, const gestures_level* levels) {
    int quiet = 1;
    for (uint32_t earlier = 0; earlier < 4 && earlier < state->ticks; ++earlier) {
        const gestures_level* other = state->recent + earlier * GESTURES_WIDTH;
        int32_t distance = 0;
        for (int at = 0; at < GESTURES_WIDTH; ++at) {
            distance += GESTURES_DISTANCE((int32_t)other[at], (int32_t)levels[at]);
        }
        quiet = quiet && distance <= GESTURES_QUIET;
    }
    for (int at = 0; at < GESTURES_WIDTH; ++at) {
        state->recent[(state->ticks & 3) * GESTURES_WIDTH + (uint32_t)at] = levels[at];
    }
    return quiet;
}

/* One frame on. Of the candidates that nothing can beat any more, one may become a hit. */
static inline int gestures_tick(gestures_state* state, const gestures_level* levels, gestures_hit* hit) {
    const uint32_t settled = 3 * GESTURES_LONGEST;
    uint32_t best = 0;
    uint64_t end;
    for (uint32_t age = 5 * GESTURES_LONGEST - 1; age > 0; --age) {
        state->gain[age] = state->gain[age - 1];
        state->end_age[age] = GESTURES_LONGER(state->end_age[age - 1]);
        state->span[age] = state->span[age - 1];
        state->owner[age] = state->owner[age - 1];
        state->quiet[age] = state->quiet[age - 1];
    }
    state->quiet[0] = levels && gestures_is_quiet(state, levels);
    for (uint32_t pattern = 0; pattern < GESTURES_TEMPLATES; ++pattern) {
        if (gestures_trace(state, pattern, levels)) {
            gestures_enter(state, pattern);
        }
    }
    ++state->ticks;
    for (uint32_t age = settled; age < 4 * GESTURES_LONGEST; ++age) {
        const uint32_t span = state->span[age];
        int wins = state->gain[age] > 0 && age == settled + span / 8;
        for (uint32_t at = age; wins && at < settled + span - span / 8; ++at) {
            wins = state->gain[at] > 0 && state->end_age[at] == settled && state->owner[at] == state->owner[age];
        }
        if (wins && (state->gain[age] > state->gain[best] ||
                     (state->gain[age] == state->gain[best] && state->owner[age] < state->owner[best]))) {
            best = age;
        }
    }
    if (best == 0) {
        return 0;
    }
    end = (state->ticks - settled) * GESTURES_STEP;
    hit->start = end - (uint64_t)state->span[best] * GESTURES_STEP;
    hit->start = hit->start > state->first_free ? hit->start : state->first_free;
    state->first_free = end < state->samples ? end : state->samples;
    hit->end = state->first_free - 1;
    hit->score = state->gain[best];
    hit->gesture = (int)gestures_classes[state->owner[best]];
    return 1;
}

/* A frame holds each channel's mean, then each channel's mean absolute change. */
static inline int gestures_add(gestures_state* state, const double* sample, gestures_hit* hit) {
    gestures_level levels[GESTURES_WIDTH];
    for (int at = 0; at < GESTURES_CHANNELS; ++at) {
        const double change = state->ticks == 0 && state->filled == 0 ? 0 : sample[at] - state->last[at];
        state->sums[at] += sample[at];
        state->sums[GESTURES_CHANNELS + at] += change < 0 ? -change : change;
        state->last[at] = sample[at];
    }
    if (++state->filled < GESTURES_STEP) {
        return 0;
    }
    state->filled = 0;
    for (int at = 0; at < GESTURES_WIDTH; ++at) {
        const double* cuts = gestures_cuts + (uint32_t)at * (GESTURES_LEVELS - 1);
        const double value = state->sums[at] / GESTURES_STEP;
        uint32_t low = 0, high = GESTURES_LEVELS - 1;
        while (low < high) {
            const uint32_t middle = (low + high) / 2;
            if (cuts[middle] < value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        levels[at] = (gestures_level)low;
        state->sums[at] = 0;
    }
    return gestures_tick(state, levels, hit);
}

/* A short last frame repeats its last sample. */
static inline int gestures_complete(gestures_state* state, gestures_hit* hit) {
    int found = 0;
    while (state->filled != 0) {
        found = gestures_add(state, state->last, hit);
    }
    return found;
}
)";

const std::string_view with_samples = R"(
static inline void gestures_enter(gestures_state* state, uint32_t pattern) {
    const uint32_t length = gestures_first_rows[pattern + 1] - gestures_first_rows[pattern];
    const uint32_t gesture = gestures_classes[pattern], span = state->peak_span[pattern];
    const double similarity =
        state->peak_score[pattern] / ((double)(span > length ? span : length) * gestures_parameters[gesture][0]);
    /* A path may enter from before the first sample at any row, and so skip the template. */
    if (2 * (state->ticks + 1 - length) >= length) {
        const uint32_t entry = state->entries++;
        state->standing[entry] = (similarity - gestures_scales[gesture][0]) / gestures_scales[gesture][1];
        state->entry_score[entry] = state->peak_score[pattern];
        state->end_age[entry] = length;
        state->span[entry] = span;
        state->owner[entry] = (gestures_index)pattern;
    }
}

static inline int gestures_is_beaten(const gestures_state* state, uint32_t own) {
    for (uint32_t other = 0; other < state->entries; ++other) {
        const uint64_t age = state->end_age[other], own_age = state->end_age[own];
        const int earlier = age > own_age || (age == own_age && state->owner[other] < state->owner[own]);
        if (age >= GESTURES_LONGEST && age + state->span[other] > own_age && own_age + state->span[own] > age &&
            (state->standing[other] > state->standing[own] ||
             (state->standing[other] == state->standing[own] && earlier))) {
            return 1;
        }
    }
    return 0;
}

/* One sample on. Of the peaks that nothing can beat any more, one may become a hit. */
static inline int gestures_tick(gestures_state* state, const gestures_level* levels, gestures_hit* hit) {
    const uint32_t settled = 2 * GESTURES_LONGEST;
    for (uint32_t entry = state->entries; entry-- > 0;) {
        if (++state->end_age[entry] > 3 * GESTURES_LONGEST) {
            const uint32_t last = --state->entries;
            state->standing[entry] = state->standing[last];
            state->entry_score[entry] = state->entry_score[last];
            state->end_age[entry] = state->end_age[last];
            state->span[entry] = state->span[last];
            state->owner[entry] = state->owner[last];
        }
    }
    for (uint32_t pattern = 0; pattern < GESTURES_TEMPLATES; ++pattern) {
        if (gestures_trace(state, pattern, levels)) {
            gestures_enter(state, pattern);
        }
    }
    ++state->ticks;
    for (uint32_t entry = 0; entry < state->entries; ++entry) {
        if (state->end_age[entry] == settled && state->ticks - settled - state->span[entry] >= state->first_free &&
            !gestures_is_beaten(state, entry)) {
            state->first_free = state->ticks - settled;
            hit->start = state->first_free - state->span[entry];
            hit->end = state->first_free - 1;
            hit->score = state->entry_score[entry];
            hit->gesture = (int)gestures_classes[state->owner[entry]];
            return 1;
        }
    }
    return 0;
}

static inline int gestures_add(gestures_state* state, const double* sample, gestures_hit* hit) {
    const double top = GESTURES_LEVELS - 1;
    gestures_level levels[GESTURES_WIDTH];
    for (int at = 0; at < GESTURES_CHANNELS; ++at) {
        const double range = gestures_high[at] - gestures_low[at];
        const double level = range > 0 ? (sample[at] - gestures_low[at]) / range * top : 0;
        levels[at] = (gestures_level)((level > top ? top : level > 0 ? level : 0) + 0.5);
    }
    return gestures_tick(state, levels, hit);
}

static inline int gestures_complete(gestures_state* state, gestures_hit* hit) {
    (void)state;
    (void)hit;
    return 0;
}
)";

const std::string_view closing = R"(
static inline void gestures_reset(gestures_state* state) {
    for (uint32_t at = 0; at < sizeof *state; ++at) {
        ((unsigned char*)state)[at] = 0;
    }
}

/* Takes one sample. Returns 1, and fills in `hit`, if a gesture has become certain. */
static inline int gestures_push(gestures_state* state, const double* sample, gestures_hit* hit) {
    ++state->samples;
    return gestures_add(state, sample, hit);
}

/* Ends the recording. Call it until it returns 0; the state is then ready for a new one. */
static inline int gestures_finish(gestures_state* state, gestures_hit* hit) {
    int found = gestures_complete(state, hit);
    while (!found && state->ticks * GESTURES_STEP < state->samples + GESTURES_DELAY) {
        found = gestures_tick(state, 0, hit);
    }
    if (!found) {
        gestures_reset(state);
    }
    return found;
}

/* In UTF-8. */
static inline const char* gestures_label(int gesture) {
    return gestures_labels[gesture];
}

#endif
)";

} // namespace powertrain::io::c_source
