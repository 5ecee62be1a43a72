#include "cuda/wlcss.hpp"

#include <algorithm>

#include "cuda/support.cuh"

namespace powertrain::cuda {
namespace {

struct WlcssArguments {
    const int* templates;
    const int* template_offsets;
    const int* streams;
    const int* stream_offsets;
    const int* sets;
    int* out;
    std::size_t samples;
};

// CAPACITY 0 takes the column from the heap. Offsets are 64-bit, where the original's overflow.
template <int CAPACITY, bool TRACE> __global__ void wlcss_kernel(WlcssArguments job) {
    const int* pattern = job.templates + job.template_offsets[blockIdx.x];
    const int rows = job.template_offsets[blockIdx.x + 1] - job.template_offsets[blockIdx.x];
    const int first = job.stream_offsets[blockIdx.y];
    const int length = job.stream_offsets[blockIdx.y + 1] - first;
    const int reward = job.sets[3 * threadIdx.x];
    const int penalty = job.sets[3 * threadIdx.x + 1];
    const int accepted = job.sets[3 * threadIdx.x + 2];
    int* trace = job.out + (threadIdx.x * gridDim.x + blockIdx.x) * job.samples + first;

    int array[CAPACITY + 2];
    int* column = CAPACITY == 0 ? static_cast<int*>(malloc((rows + 2) * sizeof(int))) : array;
    if (column == nullptr) {
        __trap();
    }
    for (int row = 0; row < rows + 2; ++row) {
        column[row] = 0;
    }
    for (int sample = 0; sample < length; ++sample) {
        const int seen = job.streams[first + sample];
        int diagonal = 0;
        int up = 0;
        for (int row = 0; row < rows; ++row) {
            const int left = column[row + 1];
            const int distance = abs(seen - pattern[row]);
            up = distance <= accepted ? diagonal + reward
                                      : max(diagonal, max(up, left)) - penalty * distance;
            column[row + 1] = up;
            diagonal = left;
        }
        if (TRACE) {
            trace[sample] = up;
        }
    }
    if (!TRACE) {
        job.out[(std::size_t{threadIdx.x} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] =
            column[rows];
    }
    if (CAPACITY == 0) {
        free(column);
    }
}

/// The limit can be set only before the first kernel that uses the heap, so it is set once, to
/// what a full device takes with templates of some thousand samples.
void raise_heap_limit() {
    constexpr std::size_t wanted = std::size_t{4} << 30U;
    std::size_t limit = 0;
    check(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    std::size_t unused = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&unused, &total));
    if (limit < std::min(wanted, total / 8) / 2) {
        check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, std::min(wanted, total / 8)));
    }
}

template <bool TRACE> auto wlcss_kernel_for(WlcssOriginal::Column column, int longest) {
    return column == WlcssOriginal::Column::heap ? wlcss_kernel<0, TRACE>
           : longest <= 64                       ? wlcss_kernel<64, TRACE>
                                                 : wlcss_kernel<1024, TRACE>;
}

DeviceBuffer<int> on_device(const std::vector<int>& values) {
    return {values.data(), values.size()};
}

} // namespace

struct WlcssOriginal::State {
    DeviceBuffer<int> templates;
    DeviceBuffer<int> template_offsets;
    DeviceBuffer<int> streams;
    DeviceBuffer<int> stream_offsets;
    DeviceBuffer<int> sets;
    DeviceBuffer<int> out;
    void (*kernel)(WlcssArguments);
};

WlcssOriginal::WlcssOriginal(const WlcssSeries& templates, const WlcssSeries& streams,
                             const std::vector<std::int32_t>& sets, Column column, bool trace) {
    int longest = 0;
    for (std::size_t index = 1; index < templates.offsets.size(); ++index) {
        longest = std::max(longest, templates.offsets[index] - templates.offsets[index - 1]);
    }
    if (sets.size() > 3 * 1024 || longest > 1024) {
        throw std::runtime_error("the original takes 1,024 sets and templates of 1,024 at most");
    }
    if (column == Column::heap) {
        raise_heap_limit();
    }
    const std::size_t traces = sets.size() / 3 * (templates.offsets.size() - 1);
    state_.reset(new State{
        on_device(templates.values), on_device(templates.offsets), on_device(streams.values),
        on_device(streams.offsets), on_device(sets),
        DeviceBuffer<int>(traces * (trace ? streams.values.size() : streams.offsets.size() - 1)),
        trace ? wlcss_kernel_for<true>(column, longest)
              : wlcss_kernel_for<false>(column, longest)});
}

WlcssOriginal::~WlcssOriginal() = default;

double WlcssOriginal::run() {
    const State& state = *state_;
    const dim3 grid(state.template_offsets.size() - 1, state.stream_offsets.size() - 1);
    const WlcssArguments job{state.templates.get(), state.template_offsets.get(),
                             state.streams.get(),   state.stream_offsets.get(),
                             state.sets.get(),      state.out.get(),
                             state.streams.size()};
    return device_milliseconds([&] { state.kernel<<<grid, state.sets.size() / 3>>>(job); });
}

void WlcssOriginal::download(std::int32_t* out) const {
    state_->out.download(out);
}

} // namespace powertrain::cuda
