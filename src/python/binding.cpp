#include "python/binding.hpp"

namespace powertrain::python {
namespace {

bool holds_cuda_tensor(PyObject* value) {
    if (PyList_CheckExact(value) || PyTuple_CheckExact(value)) {
        PyObject** const items = PySequence_Fast_ITEMS(value);
        return std::any_of(items, items + PySequence_Fast_GET_SIZE(value), holds_cuda_tensor);
    }
    return std::string_view(Py_TYPE(value)->tp_name) == "CudaTensor";
}

} // namespace

nb::handle Arguments::next_positional() {
    if (taken == positional.size()) {
        throw nb::type_error("too few arguments");
    }
    return positional[taken++];
}

void define(nb::module_& module, const char* name, std::function<nb::object(Arguments&)> body) {
    module.def(
        name, [name, body = std::move(body)](const nb::args& positional, const nb::kwargs& named) {
            if (holds_cuda_tensor(positional.ptr()) || holds_cuda_tensor(named.values().ptr())) {
                return package_attribute("_dlpack", "call_with_tensors")(
                    package_attribute("_native", name), positional, named);
            }
            Arguments arguments{positional, Keywords(named)};
            return body(arguments);
        });
}

} // namespace powertrain::python
