#include <powertrain/host_array.hpp>

#include <algorithm>
#include <cstring>

#include "support/arithmetic.hpp"
#include "support/os/process.hpp"

namespace powertrain {
namespace {

const void* moved_by(const HostView& view, std::ptrdiff_t elements) {
    return static_cast<const std::byte*>(view.data()) +
           elements * static_cast<std::ptrdiff_t>(size_of(view.dtype()));
}

MutableHostView as_mutable(const HostView& view) {
    return {const_cast<void*>(view.data()), view};
}

std::shared_ptr<void> allocate_host(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    // A device that shares the host's memory takes whole pages as they are.
    constexpr std::size_t page = 4096;
    const bool large = bytes >= 4 * huge_page;
    const std::size_t alignment = large ? huge_page : bytes >= 16 * page ? page : 128;
    const std::size_t padded = round_up(std::max<std::size_t>(bytes, 1), alignment);
    std::shared_ptr<void> memory = os::allocate_aligned(alignment, padded);
    if (memory == nullptr) {
        throw OutOfMemory(concat("cannot allocate ", format_bytes(bytes), " of host memory"));
    }
    if (large) {
        os::prefer_large_pages(memory.get(), padded);
    }
    return memory;
}

} // namespace

HostView HostView::slice(std::size_t axis, std::size_t begin, std::size_t end) const {
    HostView view = *this;
    view.data_ = moved_by(*this, view.apply_slice(axis, begin, end));
    return view;
}

HostView HostView::select(std::size_t axis, std::size_t index) const {
    HostView view = *this;
    view.data_ = moved_by(*this, view.apply_select(axis, index));
    return view;
}

HostView HostView::reshape(const Shape& shape) const {
    HostView view = *this;
    view.apply_reshape(shape);
    return view;
}

HostView HostView::swap_axes(std::size_t first, std::size_t second) const {
    HostView view = *this;
    view.apply_swap(first, second);
    return view;
}

MutableHostView MutableHostView::slice(std::size_t axis, std::size_t begin, std::size_t end) const {
    return as_mutable(HostView::slice(axis, begin, end));
}

MutableHostView MutableHostView::select(std::size_t axis, std::size_t index) const {
    return as_mutable(HostView::select(axis, index));
}

MutableHostView MutableHostView::reshape(const Shape& shape) const {
    return as_mutable(HostView::reshape(shape));
}

MutableHostView MutableHostView::swap_axes(std::size_t first, std::size_t second) const {
    return as_mutable(HostView::swap_axes(first, second));
}

HostArray::HostArray(DType dtype, const Shape& shape)
    : HostArray(allocate_host(shape.size() * size_of(dtype)), dtype, shape) {}

HostArray::HostArray(std::shared_ptr<void> memory, DType dtype, const Shape& shape)
    : MutableHostView(memory.get(), {dtype, shape}), memory_(std::move(memory)) {}

HostArray HostArray::zeros(DType dtype, const Shape& shape) {
    HostArray array(dtype, shape);
    std::memset(array.data(), 0, array.bytes());
    return array;
}

HostArray HostArray::reshape(const Shape& shape) const {
    HostArray array = *this;
    array.apply_reshape(shape);
    return array;
}

} // namespace powertrain
