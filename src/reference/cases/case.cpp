#include "reference/cases/case.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace powertrain::reference {
namespace {

/// In elements. It keeps an output as aligned as an array of its own.
constexpr std::size_t guard_margin = 256;
constexpr double poison_value = 77;

} // namespace

std::size_t Setting::fit(std::size_t wanted, std::size_t bytes_in_all,
                         std::size_t bytes_in_largest) const {
    const Device& device = context.device();
    // The rest is for the baselines' copies, and on a shared memory for the host's too.
    const std::size_t usable =
        device.memory / (device.kind == DeviceKind::discrete_gpu ? 2 : 3) / jobs;
    const std::size_t largest = device.max_allocation - 2 * guard_margin * sizeof(double);
    const std::size_t most = std::min(usable / std::max<std::size_t>(bytes_in_all, 1),
                                      largest / std::max<std::size_t>(bytes_in_largest, 1));
    return std::max<std::size_t>(std::min(wanted, most), 1);
}

std::vector<Case> all_cases() {
    std::vector<Case> all;
    for (const auto family : {runtime_cases, resize_cases, raster_cases, sinogram_cases,
                              wlcss_cases, isochrone_cases}) {
        const std::vector<Case> cases = family();
        all.insert(all.end(), cases.begin(), cases.end());
    }
    return all;
}

void check_variant(const Context& context, const Variant& variant) {
    const Trial trial = variant.make({.context = context, .quick = true});
    if (trial.reset) {
        trial.reset();
    }
    trial.run();
    trial.verify();
    if (trial.verify_end_to_end) {
        trial.end_to_end();
        trial.verify_end_to_end();
    }
    context.finish();
}

Array GuardedOutputs::add(DType dtype, const Shape& shape) {
    const Array whole = context_.empty(dtype, {shape.size() + 2 * guard_margin});
    with_margins_.push_back(whole);
    return arrays_.emplace_back(
        whole.slice(0, guard_margin, guard_margin + shape.size()).reshape(shape));
}

std::size_t GuardedOutputs::bytes() const {
    std::size_t total = 0;
    for (const Array& array : arrays_) {
        total += array.bytes();
    }
    return total;
}

std::vector<HostArray> GuardedOutputs::host_twins() const {
    std::vector<HostArray> twins;
    for (const Array& array : arrays_) {
        twins.emplace_back(array.dtype(), array.shape());
    }
    return twins;
}

void GuardedOutputs::poison() const {
    for (const Array& whole : with_margins_) {
        fill(context_, whole, poison_value);
    }
}

void GuardedOutputs::require_margins_intact() const {
    for (const Array& whole : with_margins_) {
        for (const std::size_t first : {std::size_t{0}, whole.size() - guard_margin}) {
            const HostArray margin = HostArray::copy_of(
                whole.slice(0, first, first + guard_margin).download(), DType::f64);
            const std::span<const double> values = margin.values<double>();
            if (std::count(values.begin(), values.end(), poison_value) != guard_margin) {
                throw Error(
                    concat("a kernel wrote ", first == 0 ? "before" : "past", " its output"));
            }
        }
    }
}

} // namespace powertrain::reference
