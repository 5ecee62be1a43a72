#include "python/convert.hpp"

#include <nanobind/ndarray.h>

#include "python/numpy_types.hpp"
#include "support/require.hpp"

namespace powertrain::python {
namespace {

constexpr nb::dlpack::dtype half_code{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16,
                                      1};
constexpr std::array<NumpyType, 11> numpy_types{{
    {DType::u8, "uint8", nb::dtype<std::uint8_t>()},
    {DType::i8, "int8", nb::dtype<std::int8_t>()},
    {DType::u16, "uint16", nb::dtype<std::uint16_t>()},
    {DType::i16, "int16", nb::dtype<std::int16_t>()},
    {DType::u32, "uint32", nb::dtype<std::uint32_t>()},
    {DType::i32, "int32", nb::dtype<std::int32_t>()},
    {DType::u64, "uint64", nb::dtype<std::uint64_t>()},
    {DType::i64, "int64", nb::dtype<std::int64_t>()},
    {DType::f16, "float16", half_code},
    {DType::f32, "float32", nb::dtype<float>()},
    {DType::f64, "float64", nb::dtype<double>()},
}};

template <class Matches> const NumpyType* find_numpy_type(Matches matches) {
    const auto found = std::find_if(numpy_types.begin(), numpy_types.end(), matches);
    return found == numpy_types.end() ? nullptr : &*found;
}

nb::object checked(PyObject* result) {
    if (result == nullptr) {
        throw nb::python_error();
    }
    return nb::steal(result);
}

template <class NumpyArray> HostView view_of(nb::handle value, std::string_view wanted) {
    NumpyArray array;
    const std::optional<DType> dtype =
        nb::try_cast(value, array, false) ? dtype_with_code(array.dtype()) : std::nullopt;
    if (!dtype) {
        throw_unexpected(wanted, value);
    }
    return {array.data(), layout_of(array, *dtype)};
}

} // namespace

const NumpyType& numpy_type(DType dtype) {
    return *find_numpy_type([&](const NumpyType& type) { return type.dtype == dtype; });
}

std::optional<DType> dtype_with_code(nb::dlpack::dtype code) {
    const auto* const type =
        find_numpy_type([&](const NumpyType& known) { return known.code == code; });
    return type == nullptr ? std::nullopt : std::optional(type->dtype);
}

void throw_unexpected(std::string_view wanted, nb::handle value) {
    const auto shown =
        from_python<std::string>(nb::module_::import_("reprlib").attr("repr")(value));
    throw nb::type_error(concat("expected ", wanted, ", got ", shown).c_str());
}

void naming_errors(std::string_view name, FunctionRef<void()> convert) {
    try {
        convert();
    } catch (const nb::builtin_exception& error) {
        throw nb::builtin_exception(error.type(), concat(name, ": ", error.what()).c_str());
    } catch (const InvalidArgument& error) {
        throw nb::value_error(concat(name, ": ", error.what()).c_str());
    }
}

nb::object package_attribute(const char* module, const char* name) {
    return nb::module_::import_(concat("powertrain.", module).c_str()).attr(name);
}

std::vector<nb::object> items_of(nb::handle value, std::optional<std::size_t> count) {
    const std::string wanted = count ? concat("a sequence of ", *count) : "a sequence";
    if (nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value)) {
        throw_unexpected(wanted, value);
    }
    std::vector<nb::object> items;
    for (const nb::handle item : value) {
        items.push_back(nb::borrow(item));
    }
    if (count && items.size() != *count) {
        throw nb::value_error(concat("expected ", *count, " values, got ", items.size()).c_str());
    }
    return items;
}

long long integer_from(nb::handle value, long long lowest, long long highest) {
    const nb::object index = nb::steal(PyNumber_Index(value.ptr()));
    if (!index.is_valid()) {
        PyErr_Clear();
        throw_unexpected("an integer", value);
    }
    int overflow = 0;
    const long long integer = PyLong_AsLongLongAndOverflow(index.ptr(), &overflow);
    if (overflow != 0 || integer < lowest || integer > highest) {
        const bool too_low = overflow < 0 || (overflow == 0 && integer < lowest);
        throw InvalidArgument(concat("expected at ", too_low ? "least " : "most ",
                                     too_low ? lowest : highest, ", got ", nb::str(index).c_str()));
    }
    return integer;
}

double number_from(nb::handle value) {
    const double number = PyFloat_AsDouble(value.ptr());
    if (PyErr_Occurred() != nullptr) {
        PyErr_Clear();
        throw_unexpected("a number", value);
    }
    return number;
}

bool Converter<bool>::from(nb::handle value) {
    if (PyNumber_Check(value.ptr()) == 0) {
        throw_unexpected("True or False", value);
    }
    return number_from(value) != 0;
}

nb::object Converter<bool>::to(const bool& value) {
    return nb::bool_(value);
}

// Labels and names from files need not be UTF-8; escaped, they survive the round trip.
std::string Converter<std::string>::from(nb::handle value) {
    if (!nb::isinstance<nb::str>(value)) {
        throw_unexpected("a string", value);
    }
    const nb::bytes bytes(
        checked(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape")));
    return {bytes.c_str(), bytes.size()};
}

nb::object Converter<std::string>::to(const std::string& value) {
    return checked(PyUnicode_DecodeUTF8(value.data(), std::ssize(value), "surrogateescape"));
}

// None is the empty path.
std::filesystem::path Converter<std::filesystem::path>::from(nb::handle value) {
    PyObject* encoded = nullptr;
    if (!value.is_none() && PyUnicode_FSConverter(value.ptr(), &encoded) == 0) {
        PyErr_Clear();
        throw_unexpected("a path", value);
    }
    return encoded == nullptr ? "" : nb::steal<nb::bytes>(encoded).c_str();
}

nb::object Converter<std::filesystem::path>::to(const std::filesystem::path& value) {
    const nb::object text = checked(PyUnicode_DecodeFSDefault(value.string().c_str()));
    return value.empty() ? nb::none() : nb::module_::import_("pathlib").attr("Path")(text);
}

// Our own names come first: to NumPy "u8" and "f16" count bytes, not bits.
DType Converter<DType>::from(nb::handle value) {
    const bool is_text = nb::isinstance<nb::str>(value);
    std::string name = is_text ? from_python<std::string>(value) : "";
    const auto has_name = [&](const NumpyType& type) {
        return name == type.name || name == name_of(type.dtype);
    };
    if (find_numpy_type(has_name) == nullptr) {
        name = from_python<std::string>(
            nb::module_::import_("numpy").attr("dtype")(value).attr("name"));
    }
    const NumpyType* const type = find_numpy_type(has_name);
    if (type == nullptr) {
        throw_unexpected("an integer or floating-point type", value);
    }
    return type->dtype;
}

nb::object Converter<DType>::to(const DType& value) {
    return nb::module_::import_("numpy").attr("dtype")(numpy_type(value).name);
}

Shape Converter<Shape>::from(nb::handle value) {
    if (!nb::isinstance<nb::iterable>(value)) {
        return Shape{from_python<std::size_t>(value)};
    }
    return Shape(from_python<std::vector<std::size_t>>(value));
}

nb::object Converter<Shape>::to(const Shape& value) {
    return nb::tuple(list_of(value));
}

// One number stands for a square.
Size Converter<Size>::from(nb::handle value) {
    if (!nb::isinstance<nb::iterable>(value)) {
        const auto side = from_python<std::size_t>(value);
        return {side, side};
    }
    const auto [width, height] = from_python<std::array<std::size_t, 2>>(value);
    return {width, height};
}

nb::object Converter<Size>::to(const Size& value) {
    return to_python(std::array{value.width, value.height});
}

HostView Converter<HostView>::from(nb::handle value) {
    return view_of<nb::ndarray<nb::ro, nb::device::cpu>>(value, "an array of real numbers");
}

nb::object Converter<HostView>::to(const HostView& value) {
    return to_python(HostArray::copy_of(value));
}

MutableHostView Converter<MutableHostView>::from(nb::handle value) {
    const HostView view = view_of<nb::ndarray<nb::device::cpu>>(value, "a writable array");
    return {const_cast<void*>(view.data()), view};
}

nb::object Converter<HostArray>::to(const HostArray& value) {
    const nb::object owner = nb::cast(Handle(std::make_unique<std::any>(value)));
    return nb::cast(nb::ndarray<nb::numpy>(value.data(), value.rank(), value.shape().begin(), owner,
                                           nullptr, numpy_type(value.dtype()).code));
}

Progress Converter<Progress>::from(nb::handle value) {
    if (!value.is_none() && !nb::isinstance<nb::callable>(value)) {
        throw_unexpected("a function of (done, total)", value);
    }
    return [value](std::size_t done, std::size_t total) {
        const nb::gil_scoped_acquire acquired;
        check_in();
        if (!value.is_none()) {
            value(done, total);
        }
    };
}

Tags Converter<Tags>::from(nb::handle value) {
    Tags tags;
    for (const auto [name, text] : nb::cast<nb::dict>(nb::handle(&PyDict_Type)(value))) {
        tags[from_python<std::string>(name)] = from_python<std::string>(text);
    }
    return tags;
}

nb::object Converter<Tags>::to(const Tags& value) {
    nb::dict tags;
    for (const auto& [name, text] : value) {
        tags[to_python(name)] = to_python(text);
    }
    return tags;
}

} // namespace powertrain::python
