// From scores to similarities to the fitness of each parameter set. All of it is integer
// arithmetic, so every device ranks the sets alike.
#include "common/launch.cl"

// Similarities are fixed-point. NONE is that to a class whose only template was left out.
#define ONE (1L << 30)
#define NONE LONG_MIN

// A fitness is a share in 20 bits, and below it a margin in 11 that breaks ties.
#define WHOLE_SHARE (1UL << 20)
#define MARGINS 2048

// As in src/wlcss/comparison.hpp.
typedef struct {
    uint sets;
    uint series;
    uint templates;
    uint classes;
} Counts;

// `scores` is (sets, series, templates), with each class's templates together. `about_series`
// holds a length and a template to leave out for each series.
KERNEL void best_of_classes(__global const int* scores, __global const int* sets,
                            __global const int* about_series, __global const int* class_ends,
                            __global const int* template_lengths, Counts counts,
                            __global long* similarities, ulong offset, long set_stride,
                            long series_stride) {
    const ulong row = get_global_id(0) / counts.classes;
    const uint gesture = (uint)(get_global_id(0) % counts.classes);
    const ulong set = row / counts.series;
    const ulong series = row % counts.series;
    if (set >= counts.sets) {
        return;
    }
    __global const int* score = scores + row * counts.templates;
    long best = 0;
    long best_length = 0;
    for (int index = gesture == 0 ? 0 : class_ends[gesture - 1]; index < class_ends[gesture];
         ++index) {
        const long length = max(template_lengths[index], about_series[2 * series]);
        if (index != about_series[2 * series + 1] &&
            (best_length == 0 || score[index] * best_length > best * length)) {
            best = score[index];
            best_length = length;
        }
    }
    similarities[offset + set * set_stride + series * series_stride + gesture] =
        best_length == 0 ? NONE : best * ONE / (best_length * sets[3 * set]);
}

// How far `higher` is above `lower` against how far both are from 1, up to a tenth either way.
INLINE uint margin(long higher, long lower) {
    if (lower == NONE) {
        return MARGINS - 1;
    }
    const long step = (2 * ONE - higher - lower + ONE / 50) / (10 * MARGINS / 2);
    return (uint)clamp((higher - lower) / step + MARGINS / 2, 0L, MARGINS - 1L);
}

// A set's tallies are three for each class, then the sum of its margins.
enum { labelled, predicted, correct, class_tallies };

INLINE ulong first_tally(ulong set, Counts counts) {
    return set * (class_tallies * counts.classes + 1);
}

// `similarities` is (sets, series, classes) from here on. The tallies begin at zero.
KERNEL void tally_predictions(__global const long* similarities, __global const int* labels,
                              Counts counts, __global uint* tallies) {
    const ulong row = get_global_id(0);
    if (row / counts.series >= counts.sets) {
        return;
    }
    __global const long* similarity = similarities + row * counts.classes;
    const uint label = labels[row % counts.series];
    if (similarity[label] == NONE) {
        return;
    }
    uint winner = 0;
    long rival = NONE;
    for (uint gesture = 0; gesture < counts.classes; ++gesture) {
        winner = similarity[gesture] > similarity[winner] ? gesture : winner;
        rival = gesture == label ? rival : max(rival, similarity[gesture]);
    }
    __global uint* tally = tallies + first_tally(row / counts.series, counts);
    atomic_inc(tally + class_tallies * label + labelled);
    atomic_inc(tally + class_tallies * winner + predicted);
    atomic_add(tally + class_tallies * label + correct, winner == label);
    atomic_add(tally + class_tallies * counts.classes, margin(similarity[label], rival));
}

// The mean F1 of the classes times the accuracy.
KERNEL void fitness_of_tallies(__global const uint* tallies, Counts counts,
                               __global uint* fitness) {
    const ulong set = get_global_id(0);
    if (set >= counts.sets) {
        return;
    }
    __global const uint* tally = tallies + first_tally(set, counts);
    ulong judged = 0;
    ulong right = 0;
    ulong f1_sum = 0;
    uint classes = 0;
    for (uint gesture = 0; gesture < counts.classes; ++gesture, tally += class_tallies) {
        if (tally[labelled] + tally[predicted] != 0) {
            f1_sum += 2 * WHOLE_SHARE * tally[correct] / (tally[labelled] + tally[predicted]);
            ++classes;
        }
        judged += tally[labelled];
        right += tally[correct];
    }
    fitness[set] =
        judged == 0 ? 0 : (uint)(f1_sum * right / (classes * judged) * MARGINS + *tally / judged);
}

// A class's best threshold is the similarity of one of its own series, so each of those is tried.
// `fitness` is (sets, classes) and begins at zero.
KERNEL void fitness_of_thresholds(__global const long* similarities, __global const int* labels,
                                  Counts counts, __global uint* fitness) {
    const ulong set = get_global_id(0) / counts.series;
    const ulong candidate = get_global_id(0) % counts.series;
    if (set >= counts.sets) {
        return;
    }
    const int label = labels[candidate];
    __global const long* similarity = similarities + set * counts.series * counts.classes + label;
    const long threshold = similarity[candidate * counts.classes];
    if (threshold == NONE) {
        return;
    }
    uint found = 0;
    uint mistakes = 0;
    long next_rival = NONE;
    for (ulong series = 0; series < counts.series; ++series) {
        const long value = similarity[series * counts.classes];
        const bool own = labels[series] == label;
        found += own && value >= threshold;
        mistakes += value != NONE && own != (value >= threshold);
        next_rival = !own && value < threshold ? max(next_rival, value) : next_rival;
    }
    const uint f1 = (uint)(2 * WHOLE_SHARE * found / (2 * found + mistakes));
    atomic_max(fitness + set * counts.classes + label,
               f1 * MARGINS + margin(threshold, next_rival));
}
