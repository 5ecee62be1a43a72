#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <powertrain/array.hpp>

namespace powertrain {

namespace runtime {
struct BuiltKernel;
struct BuiltProgram;
} // namespace runtime

/// Counts of work-items or work-groups, fastest dimension first: `Range{width, height}`.
struct Range {
    constexpr Range() = default;

    template <std::integral X, std::integral Y = int, std::integral Z = int>
    constexpr Range(X along_x, Y along_y = 1, Z along_z = 1) // NOLINT(google-explicit-constructor)
        : x(static_cast<std::size_t>(along_x)), y(static_cast<std::size_t>(along_y)),
          z(static_cast<std::size_t>(along_z)) {}

    std::size_t x = 1;
    std::size_t y = 1;
    std::size_t z = 1;
};

/// Passes an array or view as two kernel parameters: `global T* data, ulong offset`.
struct WithOffset {
    const Array& array;
};

/// Passes a `local T*` parameter of this many bytes.
struct LocalMemory {
    std::size_t bytes;
};

/// One kernel argument. It refers to its value, so it lasts only as long as the call.
struct KernelArgument {
    // NOLINTBEGIN(google-explicit-constructor)
    KernelArgument(const Array& whole) : array(&whole) {}
    KernelArgument(WithOffset view) : array(&view.array), with_offset(true) {}
    KernelArgument(LocalMemory local) : bytes(local.bytes) {}

    template <class T, class = std::enable_if_t<std::is_trivially_copyable_v<T>>>
    KernelArgument(const T& plain) : value(&plain), bytes(sizeof(T)) { // NOLINT(bugprone-sizeof-*)
        static_assert(!std::is_same_v<T, bool>, "OpenCL C has no bool parameters: pass an int");
    }
    // NOLINTEND(google-explicit-constructor)

    const Array* array = nullptr;
    const void* value = nullptr;
    std::size_t bytes = 0;
    bool with_offset = false;
};

/// One function of a built program. Safe to launch from several threads.
class POWERTRAIN_API Kernel {
public:
    /// Enqueues one work-item per point of `items` and returns. Arguments are contiguous Arrays,
    /// WithOffset views, LocalMemory, or plain values of exactly the parameter's size.
    /// With a group size, `items` is rounded up to whole groups and the kernel must guard its
    /// indices; without one the driver chooses, and exactly `items` run.
    template <class... Arguments>
    void operator()(const Range& items, const Arguments&... arguments) const {
        launch(items, std::array<KernelArgument, sizeof...(Arguments)>{arguments...});
    }

    void launch(const Range& items, std::span<const KernelArgument> arguments) const;

    /// The same kernel with this work-group size.
    [[nodiscard]] Kernel with_group(const Range& group) const;

    /// The size from with_group or reqd_work_group_size; zeros if the driver chooses.
    [[nodiscard]] const Range& group() const noexcept { return group_; }

private:
    friend struct runtime::Access;
    Kernel() = default;

    std::shared_ptr<runtime::BuiltKernel> built_;
    Range group_{0, 0, 0};
};

/// OpenCL C that is built for a Context's device. Safe to use from several threads.
class POWERTRAIN_API Program {
public:
    /// Throws InvalidArgument, listing the kernels, if there is none of this name.
    [[nodiscard]] Kernel kernel(std::string_view name) const;

private:
    friend struct runtime::Access;
    Program() = default;

    std::shared_ptr<runtime::BuiltProgram> built_;
};

} // namespace powertrain
