#include "python/convert.hpp"

namespace powertrain::python {
namespace {

bool is_stored(nb::handle value) {
    return nb::isinstance(value, package_attribute("_stored", "Stored"));
}

/// Calls a method of `_stored.Stored`, which is borrowed for the call, from any thread.
template <class End> End stored_end(nb::handle stored, const char* method) {
    const auto move = [stored, method](const Shape& origin, const HostView& part) {
        const nb::gil_scoped_acquire acquired;
        const HostArray lent({const_cast<void*>(part.data()), [](void* /*not_ours*/) {}},
                             part.dtype(), part.shape());
        stored.attr(method)(to_python(origin), to_python(lent));
    };
    const bool threads = from_python<bool>(stored.attr("threads"));
    return {
        from_python<DType>(stored.attr("dtype")),
        from_python<Shape>(stored.attr("shape")),
        move,
        {from_python<Shape>(stored.attr("block")), threads ? nullptr : stored.attr("data").ptr()}};
}

bool is_device_array(nb::handle value) {
    return nb::isinstance<Handle>(nb::getattr(value, "_handle", value));
}

} // namespace

Reader Converter<Reader>::from(nb::handle value) {
    if (is_device_array(value)) {
        return from_python<Array>(value);
    }
    return is_stored(value) ? stored_end<Reader>(value, "read") : from_python<HostView>(value);
}

Writer Converter<Writer>::from(nb::handle value) {
    if (is_device_array(value)) {
        return from_python<Array>(value);
    }
    return is_stored(value) ? stored_end<Writer>(value, "write")
                            : from_python<MutableHostView>(value);
}

} // namespace powertrain::python
