#include <powertrain/array_layout.hpp>

#include <algorithm>

#include "support/require.hpp"

namespace powertrain {
namespace {

void require_axis(const Shape& shape, std::size_t axis) {
    require(axis < shape.rank(), "the shape ", shape, " has no axis ", axis);
}

Shape without_unit_axes(const Shape& shape) {
    Shape squeezed;
    for (const std::size_t extent : shape) {
        if (extent != 1) {
            squeezed.push_back(extent);
        }
    }
    return squeezed;
}

} // namespace

ArrayLayout::ArrayLayout(DType dtype, const Shape& shape) : ArrayLayout(dtype, shape, {}) {
    std::ptrdiff_t stride = 1;
    for (std::size_t axis = rank(); axis-- > 0;) {
        strides_[axis] = stride;
        stride *= static_cast<std::ptrdiff_t>(shape[axis]);
    }
}

ArrayLayout::ArrayLayout(DType dtype, const Shape& shape, const Strides& strides)
    : dtype_(dtype), shape_(shape), strides_(strides), size_(shape.size()) {}

bool ArrayLayout::is_contiguous(std::size_t first_axis) const noexcept {
    std::ptrdiff_t dense_stride = 1;
    for (std::size_t axis = rank(); axis-- > first_axis && size_ != 0;) {
        if (shape_[axis] != 1 && strides_[axis] != dense_stride) {
            return false;
        }
        dense_stride *= static_cast<std::ptrdiff_t>(shape_[axis]);
    }
    return true;
}

std::ptrdiff_t ArrayLayout::apply_slice(std::size_t axis, std::size_t begin, std::size_t end) {
    require_axis(shape_, axis);
    require(begin <= end && end <= shape_[axis], "the range ", begin, ':', end,
            " lies outside axis ", axis, " of the shape ", shape_);
    shape_[axis] = end - begin;
    size_ = shape_.size();
    return size_ == 0 ? 0 : static_cast<std::ptrdiff_t>(begin) * strides_[axis];
}

std::ptrdiff_t ArrayLayout::apply_select(std::size_t axis, std::size_t index) {
    const std::ptrdiff_t shift = apply_slice(axis, index, index + 1);
    Shape remaining;
    for (std::size_t old_axis = 0; old_axis < rank(); ++old_axis) {
        if (old_axis != axis) {
            strides_[remaining.rank()] = strides_[old_axis];
            remaining.push_back(shape_[old_axis]);
        }
    }
    shape_ = remaining;
    return shift;
}

void ArrayLayout::apply_reshape(const Shape& shape) {
    require(shape.size() == size_, "cannot view ", size_, " elements as the shape ", shape);
    if (is_contiguous()) {
        *this = ArrayLayout(dtype_, shape);
        return;
    }
    require(without_unit_axes(shape) == without_unit_axes(shape_), "cannot view a strided ", shape_,
            " as ", shape, ": make it contiguous first");
    Strides strides{};
    std::ptrdiff_t dense_stride = 1;
    for (std::size_t axis = shape.rank(), old_axis = rank(); axis-- > 0;) {
        strides[axis] = dense_stride;
        if (shape[axis] != 1) {
            do {
                --old_axis;
            } while (shape_[old_axis] == 1);
            strides[axis] = strides_[old_axis];
        }
        dense_stride = strides[axis] * static_cast<std::ptrdiff_t>(shape[axis]);
    }
    shape_ = shape;
    strides_ = strides;
}

void ArrayLayout::apply_swap(std::size_t first, std::size_t second) {
    require_axis(shape_, std::max(first, second));
    std::swap(shape_[first], shape_[second]);
    std::swap(strides_[first], strides_[second]);
}

void ArrayLayout::require_dense(DType wanted) const {
    require(dtype_ == wanted, "the array holds ", dtype_, ", not ", wanted);
    require(is_contiguous(), "the array is strided: take HostArray::copy_of it first");
}

} // namespace powertrain
