#include <nanobind/ndarray.h>

#include <powertrain/interop/cuda.hpp>
#include <powertrain/interop/host.hpp>

#include "python/binding.hpp"
#include "python/numpy_types.hpp"
#include "support/require.hpp"

namespace powertrain::python {
namespace {

/// Another framework's tensor. It has no type if the library lacks its own.
struct BorrowedTensor {
    nb::ndarray<nb::ro> tensor;
    std::optional<DType> dtype;

    [[nodiscard]] ArrayLayout layout() const {
        require(dtype.has_value(), "the tensor's type is not one of the library's");
        return layout_of(tensor, *dtype);
    }
};

} // namespace

POWERTRAIN_HANDLE(BorrowedTensor, "a tensor");

namespace {

/// An object with `__dlpack__` for the array's own memory, or None if the host cannot reach that.
nb::object lend_array(nb::handle given, nb::handle cuda_ordinal) {
    const auto array = from_python<Array>(given);
    const auto ordinal = from_python<std::optional<int>>(cuda_ordinal);
    std::shared_ptr<void> loan;
    run_released([&] { loan = ordinal ? cuda::lend(array) : lend_to_host(array); });
    if (!loan && !ordinal) {
        return nb::none();
    }
    std::array<std::int64_t, max_rank> strides{};
    std::copy(array.strides().begin(), array.strides().end(), strides.begin());
    return nb::cast(nb::ndarray<nb::array_api>(
        loan.get(), array.rank(), array.shape().begin(),
        nb::cast(Handle(std::make_unique<std::any>(loan))), strides.data(),
        numpy_type(array.dtype()).code, ordinal ? nb::device::cuda::value : nb::device::cpu::value,
        ordinal.value_or(0)));
}

/// Takes over a capsule. Gives (the handle, the type or None, the shape, the strides).
nb::object borrow_tensor(nb::handle capsule) {
    BorrowedTensor borrowed;
    if (!nb::try_cast(capsule, borrowed.tensor, false)) {
        throw_unexpected("a DLPack capsule", capsule);
    }
    borrowed.dtype = dtype_with_code(borrowed.tensor.dtype());
    const ArrayLayout layout = layout_of(borrowed.tensor, DType::u8);
    return nb::make_tuple(to_python(borrowed), to_python(borrowed.dtype), to_python(layout.shape()),
                          to_python(layout.strides()));
}

} // namespace

// Tensors are asked to be ready on the default stream, and so are copied on it.
void bind_dlpack(nb::module_& module) {
    module.def("lend", lend_array, nb::arg(), nb::arg().none());
    module.def("borrow", borrow_tensor);
    expose(module, "is_cuda_card", cuda::is_cuda_card);
    expose(module, "cuda_ordinal", cuda::ordinal_of);
    expose(module, "from_cuda", [](const Context& context, const BorrowedTensor& source) {
        return contiguous(context, cuda::to_array(context, source.tensor.data(), source.layout()));
    });
    expose(module, "into_cuda",
           [](const Context& context, const Array& source, const BorrowedTensor& out) {
               cuda::copy_into(context, source, const_cast<void*>(out.tensor.data()), out.layout());
           });
}

} // namespace powertrain::python
