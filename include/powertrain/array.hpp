#pragma once

#include <cstddef>
#include <memory>

#include <powertrain/host_array.hpp>
#include <powertrain/opencl_handles.hpp>

namespace powertrain {

class Context;

namespace runtime {
struct Buffer;
struct Access;
} // namespace runtime

/// Elements in device memory, made by a Context. Copies and views share them and keep them
/// alive, past the Context too. Like std::span, it is shallowly const: outputs are `const Array&`.
class POWERTRAIN_API Array : public ArrayLayout {
public:
    Array() = default;

    /// Views, as on HostView.
    [[nodiscard]] Array slice(std::size_t axis, std::size_t begin, std::size_t end) const;
    [[nodiscard]] Array select(std::size_t axis, std::size_t index) const;
    [[nodiscard]] Array reshape(const Shape& shape) const;
    [[nodiscard]] Array swap_axes(std::size_t first, std::size_t second) const;

    /// Waits for the queued work and returns the elements in C order.
    [[nodiscard]] HostArray download() const;
    /// The same into the caller's memory, which has this shape and type.
    void download_into(const MutableHostView& out) const;
    /// Overwrites the elements. `source` is free again on return.
    void upload(const HostView& source) const;

    /// The OpenCL buffer (null for an empty array), and the element of it where this view starts.
    [[nodiscard]] cl_mem buffer() const noexcept;
    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }

private:
    friend struct runtime::Access;

    std::shared_ptr<runtime::Buffer> buffer_;
    std::size_t offset_ = 0;
};

/// Copies between device arrays of one shape and type, with any strides. They must not overlap.
POWERTRAIN_API void copy_into(const Context& context, const Array& source, const Array& out);

/// The array itself if it is contiguous, else a contiguous copy.
POWERTRAIN_API Array contiguous(const Context& context, const Array& array);

/// Sets every element. Throws if an integer type cannot hold the value.
POWERTRAIN_API void fill(const Context& context, const Array& array, double value);

} // namespace powertrain
