#pragma once

#include <optional>

#include <nanobind/ndarray.h>

#include <powertrain/array_layout.hpp>

#include "support/require.hpp"

namespace powertrain::python {

struct NumpyType {
    DType dtype;
    const char* name;
    nanobind::dlpack::dtype code;
};

const NumpyType& numpy_type(DType dtype);
std::optional<DType> dtype_with_code(nanobind::dlpack::dtype code);

template <class Tensor> ArrayLayout layout_of(const Tensor& tensor, DType dtype) {
    require(tensor.ndim() <= max_rank, "an array has at most ", max_rank, " axes, not ",
            tensor.ndim());
    Shape shape;
    Strides strides{};
    for (std::size_t axis = 0; axis < tensor.ndim(); ++axis) {
        shape.push_back(tensor.shape(axis));
        strides[axis] = tensor.stride(axis);
    }
    return {dtype, shape, strides};
}

} // namespace powertrain::python
