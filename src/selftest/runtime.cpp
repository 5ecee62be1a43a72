#include "reference/compare.hpp"
#include "reference/random.hpp"
#include "selftest/checks.hpp"

namespace powertrain::selftest {
namespace {

void check_transfers(const Context& context) {
    const HostArray host = reference::random_array(DType::u16, {5, 7, 9}, 1);
    const Array device = context.upload(host.swap_axes(0, 2));
    reference::require_match("a strided download", device.slice(1, 2, 6).download(),
                             host.swap_axes(0, 2).slice(1, 2, 6));
}

void check_strided_copy(const Context& context) {
    const HostArray host = reference::random_array(DType::f32, {3, 5, 7}, 2);
    const Array turned = contiguous(context, context.upload(host).swap_axes(0, 2));
    reference::require_match("a transposed copy", turned.download(), host.swap_axes(0, 2));
}

} // namespace

std::vector<Check> runtime_checks() {
    return {{"runtime transfers", check_transfers}, {"runtime strided copy", check_strided_copy}};
}

} // namespace powertrain::selftest
