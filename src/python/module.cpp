#include "python/binding.hpp"

namespace powertrain::python {
namespace {

template <class... Details>
void raise_from(const char* maker, const std::exception& error, Details... details) {
    const nb::object raised =
        package_attribute("_errors", maker)(to_python<std::string>(error.what()), details...);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const InvalidArgument& error) {
        PyErr_SetObject(PyExc_ValueError, to_python<std::string>(error.what()).ptr());
    } catch (const FileError& error) {
        raise_from("file_error", error);
    } catch (const std::filesystem::filesystem_error& error) {
        raise_from("FileError", error);
    } catch (const OutOfMemory& error) {
        raise_from("OutOfMemory", error, error.code());
    } catch (const DeviceError& error) {
        raise_from("DeviceError", error, error.code());
    }
}

} // namespace
} // namespace powertrain::python

NB_MODULE(_native, module) {
    using namespace powertrain::python;
    // Python need not free a program's global arrays at exit, and that is no leak.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate_error);
    watch_forks();

    const nb::class_<Handle> handle(module, "Handle");
    module.def("shut_down", shut_down);
    bind_core(module);
    bind_dlpack(module);
    bind_resize(module);
    bind_raster(module);
    bind_sinogram(module);
    bind_scans(module);
    bind_wlcss(module);
    bind_isochrone(module);
}
