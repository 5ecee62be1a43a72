#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>

#include <powertrain/context.hpp>
#include <powertrain/progress.hpp>
#include <powertrain/size.hpp>

#include "python/process.hpp"

// Values between Python and C++. Unlike nanobind's own casters, these say what was wrong.
namespace powertrain::python {

namespace nb = nanobind;

/// Each specialisation has `static T from(nb::handle)`, `static nb::object to(const T&)` or both.
template <class T> struct Converter;

template <class T> T from_python(nb::handle value) {
    return Converter<T>::from(value);
}

template <class T> nb::object to_python(const T& value) {
    return Converter<T>::to(value);
}

/// Raises TypeError: "expected <wanted>, got <the value>".
[[noreturn]] void throw_unexpected(std::string_view wanted, nb::handle value);

/// Puts "<name>: " before the message of a TypeError or ValueError from `convert`.
void naming_errors(std::string_view name, FunctionRef<void()> convert);

/// `powertrain.<module>.<name>`
nb::object package_attribute(const char* module, const char* name);

/// The items of any iterable but a string, of which there must be `count` if that is given.
std::vector<nb::object> items_of(nb::handle value, std::optional<std::size_t> count = {});

long long integer_from(nb::handle value, long long lowest, long long highest);
double number_from(nb::handle value);

#define POWERTRAIN_CONVERTER(...)                                                                  \
    template <> struct Converter<__VA_ARGS__> {                                                    \
        static __VA_ARGS__ from(nb::handle value);                                                 \
        static nb::object to(const __VA_ARGS__& value);                                            \
    }

POWERTRAIN_CONVERTER(bool);
POWERTRAIN_CONVERTER(std::string);
POWERTRAIN_CONVERTER(std::filesystem::path);
POWERTRAIN_CONVERTER(DType);
POWERTRAIN_CONVERTER(Shape);
POWERTRAIN_CONVERTER(Size);
/// A view lasts as long as its NumPy array. On the way to Python it is copied.
POWERTRAIN_CONVERTER(HostView);

template <> struct Converter<MutableHostView> { static MutableHostView from(nb::handle value); };

/// From an Array, a NumPy array or a `_stored.Stored`, which must outlive it.
template <> struct Converter<Reader> { static Reader from(nb::handle value); };
template <> struct Converter<Writer> { static Writer from(nb::handle value); };

/// NumPy shares the memory.
template <> struct Converter<HostArray> { static nb::object to(const HostArray& value); };

/// There is a callback even for None, since it is also how a job hears of Ctrl-C.
template <> struct Converter<Progress> { static Progress from(nb::handle value); };

template <std::integral T> struct Converter<T> {
    static T from(nb::handle value) {
        constexpr auto highest = std::min<unsigned long long>(
            std::numeric_limits<T>::max(), std::numeric_limits<long long>::max());
        return static_cast<T>(integer_from(value, std::numeric_limits<T>::min(), highest));
    }
    static nb::object to(T value) { return nb::int_(value); }
};

template <std::floating_point T> struct Converter<T> {
    static T from(nb::handle value) { return static_cast<T>(number_from(value)); }
    static nb::object to(T value) { return nb::float_(static_cast<double>(value)); }
};

template <class T> struct Converter<std::optional<T>> {
    static std::optional<T> from(nb::handle value) {
        return value.is_none() ? std::nullopt : std::optional<T>(from_python<T>(value));
    }
    static nb::object to(const std::optional<T>& value) {
        return value ? to_python(*value) : nb::none();
    }
};

template <class Items> nb::list list_of(const Items& items) {
    nb::list list;
    for (const auto& item : items) {
        list.append(to_python(item));
    }
    return list;
}

template <class T> struct Converter<std::vector<T>> {
    static std::vector<T> from(nb::handle value) {
        std::vector<T> items;
        if (!value.is_none()) {
            for (const nb::object& item : items_of(value)) {
                items.push_back(from_python<T>(item));
            }
        }
        return items;
    }
    static nb::object to(const std::vector<T>& items) { return list_of(items); }
};

template <class T, std::size_t Count> struct Converter<std::array<T, Count>> {
    static std::array<T, Count> from(nb::handle value) {
        std::array<T, Count> items{};
        auto next = items.begin();
        for (const nb::object& item : items_of(value, Count)) {
            *next++ = from_python<T>(item);
        }
        return items;
    }
    static nb::object to(const std::array<T, Count>& items) { return nb::tuple(list_of(items)); }
};

using Tags = std::map<std::string, std::string>;
POWERTRAIN_CONVERTER(Tags);

/// The callable is borrowed, so that the library can copy it without the GIL.
template <class... Arguments> struct Converter<std::function<void(const Arguments&...)>> {
    static std::function<void(const Arguments&...)> from(nb::handle callable) {
        if (callable.is_none()) {
            return {};
        }
        return [callable](const Arguments&... arguments) {
            const nb::gil_scoped_acquire acquired;
            callable(to_python(arguments)...);
        };
    }
};

/// The base of the converter of a type that travels as a Handle. The package's own classes keep
/// theirs in `_handle`.
template <class T> struct HandleConverter {
    static T from(nb::handle value) {
        const nb::object handle = nb::getattr(value, "_handle", value);
        const T* const held = nb::isinstance<Handle>(handle)
                                  ? std::any_cast<T>(&nb::cast<const Handle&>(handle).value())
                                  : nullptr;
        if (held == nullptr) {
            throw_unexpected(Converter<T>::name, value);
        }
        return *held;
    }
    static nb::object to(const T& value) {
        return nb::cast(Handle(std::make_unique<std::any>(value)));
    }
};

#define POWERTRAIN_HANDLE(Type, description)                                                       \
    template <> struct Converter<Type> : HandleConverter<Type> {                                   \
        static constexpr std::string_view name = description;                                      \
    }

POWERTRAIN_HANDLE(Context, "a Context");
POWERTRAIN_HANDLE(Array, "an Array");

} // namespace powertrain::python
