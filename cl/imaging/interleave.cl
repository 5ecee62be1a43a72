#include "common/shuffle.cl"

// Turns a vector for each channel into vectors of whole pixels, in their order in memory.
INLINE void interleave(Floats vectors[CHANNELS]) {
#if LANES == 8 && CHANNELS == 3
    // Each pixel of a channel ends in another lane, so one shuffle serves all three vectors.
    float8 moved[3];
    UNROLLED(channel, 3) {
        moved[channel] = shuffle_eight(vectors[channel], (lane_numbers() - channel) * 3 & 7);
    }
    UNROLLED(part, 3) {
        const int8 channel = (lane_numbers() + 8 * part) % 3;
        vectors[part] = channel == 0 ? moved[0] : channel == 1 ? moved[1] : moved[2];
    }
#else
    SPLIT(Floats, float) channels[CHANNELS];
    UNROLLED(channel, CHANNELS) {
        channels[channel].all = vectors[channel];
    }
    UNROLLED(part, CHANNELS) {
        SPLIT(Floats, float) mixed;
        UNROLLED(lane, LANES) {
            const int sample = part * LANES + lane;
            mixed.lane[lane] = channels[sample % CHANNELS].lane[sample / CHANNELS];
        }
        vectors[part] = mixed.all;
    }
#endif
}
