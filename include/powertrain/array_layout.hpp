#pragma once

#include <array>
#include <cstddef>

#include <powertrain/dtype.hpp>
#include <powertrain/shape.hpp>

namespace powertrain {

/// Steps between neighbours along each axis, in elements.
using Strides = std::array<std::ptrdiff_t, max_rank>;

/// Type, shape and strides: what host and device arrays have in common.
class POWERTRAIN_API ArrayLayout {
public:
    ArrayLayout() = default;
    /// C order, without gaps.
    ArrayLayout(DType dtype, const Shape& shape);
    ArrayLayout(DType dtype, const Shape& shape, const Strides& strides);

    [[nodiscard]] DType dtype() const noexcept { return dtype_; }
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
    [[nodiscard]] std::size_t rank() const noexcept { return shape_.rank(); }
    [[nodiscard]] std::size_t extent(std::size_t axis) const noexcept { return shape_[axis]; }
    [[nodiscard]] const Strides& strides() const noexcept { return strides_; }
    [[nodiscard]] std::ptrdiff_t stride(std::size_t axis) const noexcept { return strides_[axis]; }

    /// The number of elements.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return size_ * size_of(dtype_); }

    /// Whether the axes from `first_axis` inwards lie in C order without gaps.
    [[nodiscard]] bool is_contiguous(std::size_t first_axis = 0) const noexcept;

protected:
    // The first two return how many elements the view's start moves by.
    std::ptrdiff_t apply_slice(std::size_t axis, std::size_t begin, std::size_t end);
    std::ptrdiff_t apply_select(std::size_t axis, std::size_t index);
    void apply_reshape(const Shape& shape);
    void apply_swap(std::size_t first, std::size_t second);
    void require_dense(DType wanted) const;

private:
    DType dtype_ = DType::u8;
    Shape shape_{0};
    Strides strides_{1};
    std::size_t size_ = 0;
};

} // namespace powertrain
