#include <algorithm>
#include <utility>
#include <vector>

#include "reference/cases/sinogram.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

HostArray input_slice(const StackStep& step, std::size_t slice) {
    const HostView stack = step.input.stack;
    return HostArray::copy_of(
        (step.from_radios ? stack.swap_axes(0, 1) : stack).slice(0, slice, slice + 1));
}

/// All slices of a small result, and three of a large one.
void check_slices(const StackStep& step, const Reader& result) {
    const std::size_t count = result.extent(0);
    const std::size_t checked = result.size() < 1U << 18U ? count : std::min<std::size_t>(count, 3);
    // One thread downloads, since Oclgrind aborts if two wait for its queue.
    std::vector<std::pair<std::size_t, HostArray>> slices;
    for (std::size_t index = 0; index < checked; ++index) {
        const std::size_t slice = index * (count - 1) / std::max<std::size_t>(checked - 1, 1);
        slices.emplace_back(slice, result.slice(0, slice, slice + 1).read_all());
    }
    parallel_for(checked, [&](std::size_t index) {
        const auto& [slice, got] = slices[index];
        if (step.check) {
            step.check(input_slice(step, slice), got);
        } else {
            require_match(concat("slice ", slice), got, step.reference(input_slice(step, slice)),
                          step.tolerance);
        }
    });
}

} // namespace

Trial stack_trial(const Setting& setting, const StackStep& step) {
    const Context context = setting.context;
    const HostArray host = step.input.stack;
    const Array in = context.upload(host);
    GuardedOutputs outputs(context);
    const Array out = outputs.add(DType::f32, step.out_shape.value_or(host.shape()));
    const HostArray twin = outputs.host_twins()[0];
    SinogramInput input = step.input;
    input.out = out;
    if (step.reference) {
        input.run_reference = [=] {
            for (std::size_t slice = 0; slice < out.extent(0); ++slice) {
                step.reference(input_slice(step, slice));
            }
        };
    }
    return {.description = concat(host.extent(0), " x ", host.extent(1), " x ", host.extent(2), ' ',
                                  host.dtype(), ", ", step.what, step.in_place ? ", in place" : ""),
            .run = [=] { step.run(context, step.in_place ? out : in, out); },
            .reset =
                [=] {
                    outputs.poison();
                    if (step.in_place) {
                        copy_into(context, in, out);
                    }
                },
            .verify =
                [=] {
                    check_slices(step, out);
                    outputs.require_margins_intact();
                },
            .end_to_end = [=] { step.run(context, host, twin); },
            .verify_end_to_end = [=] { check_slices(step, twin); },
            .in_place = step.in_place,
            .bytes = static_cast<double>(in.bytes() + out.bytes()),
            .host_bytes_in = static_cast<double>(in.bytes()),
            .host_bytes_out = static_cast<double>(out.bytes()),
            .input = input};
}

HostArray noise_stack(const Shape& shape) {
    return random_array(DType::f32, shape, 1, 0.5, 1.5);
}

Variant small_stack(const std::string& name, const MakeSized& make, const StackSize& size,
                    bool heavy) {
    return {name, [=](const Setting& setting) { return make(setting, size); }, heavy};
}

Variant timed_stack(const std::string& name, const MakeSized& make, const StackSize& size,
                    const std::string& suffix) {
    const auto fitted = [=](const Setting& setting) {
        StackSize used = size;
        if (setting.quick) {
            used.slices = std::min<std::size_t>(size.slices, 16);
            used.angles = size.angles / 8 * 2 + size.angles % 2;
        }
        const std::size_t bytes = used.angles * used.columns * sizeof(float);
        used.slices = setting.fit(used.slices, 3 * bytes, bytes);
        return make(setting, used);
    };
    return suffix.empty() ? Variant{name, fitted}
                          : Variant{concat(name, '-', suffix), fitted, false, name};
}

} // namespace powertrain::reference
