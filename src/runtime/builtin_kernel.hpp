#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

#include <powertrain/context.hpp>

namespace powertrain::runtime {

/// One build constant: an integer, a bool (0 or 1), an element type (its OpenCL C name), or a word
/// from a string literal. Floats travel as kernel arguments.
struct Define {
    Define() = default;
    Define(const char* macro, const char* literal) : name(macro), word(literal) {}
    Define(const char* macro, DType dtype);
    template <std::integral T>
    Define(const char* macro, T integer) : name(macro), number(static_cast<long long>(integer)) {}

    const char* name = nullptr;
    const char* word = nullptr;
    long long number = 0;
};

/// A short list that never allocates.
class Defines {
public:
    Defines() = default;
    Defines(std::initializer_list<Define> defines);

    Defines& add(const Define& define);
    [[nodiscard]] std::span<const Define> all() const noexcept { return {defines_.data(), count_}; }

private:
    std::array<Define, 32> defines_{};
    std::size_t count_ = 0;
};

/// The kernel `name` of `cl/<file>`, built with `defines` plus GROUP_X and GROUP_Y. Those are
/// `group`, halved until the device, the kernel and its local memory allow it: Kernel::group()
/// tells the outcome, and a kernel is right at any size down to 1 x 1. Warm, it allocates nothing.
/// The define MAX_REGISTERS caps NVIDIA's compiler, so that more groups run at once.
Kernel builtin_kernel(const Context& context, std::string_view file, std::string_view name,
                      const Defines& defines, const Range& group);

/// What builtin_kernel's group is at most, for plans that need it before they can set a define.
Range fit_group(const Device& device, Range group);

/// What a kernel's own arrays may take, since drivers keep a little for themselves.
inline std::size_t usable_local_memory(const Device& device) {
    return device.local_memory - 256;
}

/// The work-items of so many whole groups: `kernel(whole_groups(kernel, {across, down}), ...)`.
inline Range whole_groups(const Kernel& kernel, const Range& groups) {
    return {groups.x * kernel.group().x, groups.y * kernel.group().y, groups.z};
}

} // namespace powertrain::runtime
