#include <powertrain/array.hpp>

#include "runtime/loans.hpp"

namespace powertrain {

Array Array::slice(std::size_t axis, std::size_t begin, std::size_t end) const {
    Array view = *this;
    view.offset_ += static_cast<std::size_t>(view.apply_slice(axis, begin, end));
    return view;
}

Array Array::select(std::size_t axis, std::size_t index) const {
    Array view = *this;
    view.offset_ += static_cast<std::size_t>(view.apply_select(axis, index));
    return view;
}

Array Array::reshape(const Shape& shape) const {
    Array view = *this;
    view.apply_reshape(shape);
    return view;
}

Array Array::swap_axes(std::size_t first, std::size_t second) const {
    Array view = *this;
    view.apply_swap(first, second);
    return view;
}

cl_mem Array::buffer() const noexcept {
    if (!buffer_) {
        return nullptr;
    }
    runtime::wait_for_borrower(*buffer_);
    return buffer_->memory();
}

} // namespace powertrain
