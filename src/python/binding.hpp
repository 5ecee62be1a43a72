#pragma once

#include <tuple>

#include <powertrain/io/write_options.hpp>

#include "python/describe.hpp"

// Makes the library's functions callable from the package, which adds their types and docstrings.
namespace powertrain::python {

/// Every family's jobs take these.
POWERTRAIN_OPTIONS(io::WriteOptions, overwrite);

/// What holds a parameter's value during a call.
template <class Parameter> struct Storage { using Type = Parameter; };
template <class T> struct Storage<std::span<const T>> { using Type = std::vector<T>; };
template <> struct Storage<std::string_view> { using Type = std::string; };

template <class Parameter> using Stored = typename Storage<std::remove_cvref_t<Parameter>>::Type;

/// Options come from the keywords, and all other parameters by position.
struct Arguments {
    template <class T> T next() {
        if constexpr (Options<T>) {
            T options{};
            keywords.read(options);
            return options;
        } else {
            return from_python<T>(next_positional());
        }
    }

    nb::handle next_positional();

    const nb::args& positional;
    Keywords keywords;
    std::size_t taken = 0;
};

void define(nb::module_& module, const char* name, std::function<nb::object(Arguments&)> body);

/// Converts the arguments, runs the function without the GIL and converts its result.
template <class Result, class... Parameters>
void expose_callable(nb::module_& module, const char* name, auto function) {
    using Values = std::tuple<Stored<Parameters>...>;
    define(module, name, [=](Arguments& arguments) -> nb::object {
        std::optional<Values> values;
        naming_errors(name, [&] {
            values.emplace(Values{arguments.next<Stored<Parameters>>()...});
            arguments.keywords.require_all_taken();
        });
        if constexpr (std::is_void_v<Result>) {
            run_released([&] { std::apply(function, *values); });
            return nb::none();
        } else {
            std::optional<std::remove_cvref_t<Result>> result;
            run_released([&] { result.emplace(std::apply(function, *values)); });
            return to_python(*result);
        }
    });
}

template <class Result, class... Parameters>
void expose(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
    expose_callable<Result, Parameters...>(module, name, function);
}

/// A lambda without captures.
template <class Lambda>
requires std::is_class_v<Lambda>
void expose(nb::module_& module, const char* name, Lambda lambda) {
    expose(module, name, +lambda);
}

/// A method becomes a function that takes the object first.
template <class Result, class Class, class... Parameters>
void expose(nb::module_& module, const char* name, Result (Class::*method)(Parameters...) const) {
    expose_callable<Result, Class, Parameters...>(module, name, method);
}

void bind_core(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_resize(nb::module_& module);
void bind_raster(nb::module_& module);
void bind_sinogram(nb::module_& module);
void bind_scans(nb::module_& module);
void bind_wlcss(nb::module_& module);
void bind_isochrone(nb::module_& module);

} // namespace powertrain::python
