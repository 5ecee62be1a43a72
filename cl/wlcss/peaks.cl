// Finds the values of traces that reach a threshold and are the first maximum within a window.
#include "common/launch.cl"

// As in src/wlcss/peak_finder.cpp.
typedef struct {
    uint pattern;
    uint sample;
    uint start;
    int score;
} Peak;

// `traces` and `starts` are (templates, width); samples [first, end) are judged. `limits` holds a
// threshold and a window for each template. Peaks come in any order; `count` begins at zero.
KERNEL void find_peaks(__global const int* traces, __global const uint* starts, int width,
                       int first, int end, __global const int* limits, __global Peak* peaks,
                       __global uint* count) {
    const uint pattern = (uint)get_global_id(1);
    const int sample = first + (int)get_global_id(0);
    __global const int* trace = traces + (ulong)pattern * width;
    if (sample >= end || trace[sample] < limits[2 * pattern]) {
        return;
    }
    // Looking outwards, nearly every sample is beaten within a few steps.
    const int score = trace[sample];
    for (int step = 1; step <= limits[2 * pattern + 1]; ++step) {
        if ((step <= sample && trace[sample - step] >= score) ||
            (sample + step < width && trace[sample + step] > score)) {
            return;
        }
    }
    const Peak peak = {pattern, (uint)sample, starts[(ulong)pattern * width + sample], score};
    peaks[atomic_inc(count)] = peak;
}
