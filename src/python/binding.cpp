#include "python/binding.hpp"

namespace powertrain::python {

nb::handle Arguments::next_positional() {
    if (taken == positional.size()) {
        throw nb::type_error("too few arguments");
    }
    return positional[taken++];
}

void define(nb::module_& module, const char* name, std::function<nb::object(Arguments&)> body) {
    module.def(name, [body = std::move(body)](const nb::args& positional, const nb::kwargs& named) {
        Arguments arguments{positional, Keywords(named)};
        return body(arguments);
    });
}

} // namespace powertrain::python
