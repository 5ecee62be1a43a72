#include "io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/arithmetic.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::io {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t longest_npy_header = 65535;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

std::string type_code(DType dtype) {
    return concat(name_of(dtype).front(), size_of(dtype));
}

/// What follows `'key':` in the header, which is a Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key) {
    for (const char quote : {'\'', '"'}) {
        const std::size_t found = header.find(concat(quote, key, quote));
        if (found != std::string_view::npos) {
            const std::string_view rest = trim(header.substr(found + key.size() + 2));
            if (rest.starts_with(':') && rest.size() > 1) {
                return trim(rest.substr(1));
            }
        }
    }
    refuse("its header has no '", key, '\'');
}

void parse_descr(std::string_view value, NpyHeader& header) {
    require(value.find_first_of("'\"") == 0, "it holds records; save a plain array of numbers");
    const std::string_view descr = split(value, value.front())[1];
    const bool has_order = descr.find_first_of("<>|=") == 0;
    const std::string_view code = descr.substr(has_order ? 1 : 0);
    header.swapped = descr.find_first_of("<>") == 0 && descr.front() != native_order;
    for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
        header.dtype = static_cast<DType>(index);
        if (type_code(header.dtype) == (code == "b1" ? "u1" : code)) {
            return;
        }
    }
    refuse("it holds the NumPy type '", descr.substr(0, 16), "'; save integers or real numbers");
}

Shape parse_shape(std::string_view value) {
    const std::size_t close = value.find(')');
    require(value.starts_with('(') && close != std::string_view::npos, "its shape is damaged");
    std::vector<std::string_view> extents = split(value.substr(1, close - 1), ',');
    if (trim(extents.back()).empty()) {
        extents.pop_back();
    }
    Shape shape;
    for (std::string_view extent : extents) {
        extent = trim(extent);
        extent.remove_suffix(extent.ends_with('L') ? 1 : 0); // Python 2 wrote long integers so.
        const long long number = parse_integer(extent).value_or(-1);
        require(number >= 0, "its shape is damaged");
        shape.push_back(static_cast<std::size_t>(number));
    }
    return shape;
}

NpyHeader parse_npy_header(std::uint64_t file_bytes, FunctionRef<void(void*, std::size_t)> read) {
    std::array<char, 8> start{};
    require(file_bytes >= start.size() + 4, "it is too short to be a NumPy .npy file");
    read(start.data(), start.size());
    require(std::string_view(start.data(), start.size()).starts_with(npy_magic),
            "it is not a NumPy .npy file");
    const int version = static_cast<unsigned char>(start[6]);
    require(version >= 1 && version <= 3, "its .npy version is ", version, "; 1 to 3 are known");

    std::array<unsigned char, 4> digits{};
    const std::size_t digit_count = version == 1 ? 2 : 4;
    read(digits.data(), digit_count);
    std::size_t length = 0;
    for (std::size_t index = digit_count; index-- > 0;) {
        length = length << 8U | digits[index];
    }
    NpyHeader header;
    header.data_offset = start.size() + digit_count + length;
    require(length <= longest_npy_header, "its header claims ", length,
            " bytes, more than the limit of ", longest_npy_header);
    require(header.data_offset <= file_bytes, "it is cut short within its header");
    std::string text(length, ' ');
    read(text.data(), length);

    parse_descr(header_value(text, "descr"), header);
    header.shape = parse_shape(header_value(text, "shape"));
    const std::string_view order = header_value(text, "fortran_order");
    header.fortran_order = order.starts_with("True");
    require(header.fortran_order || order.starts_with("False"), "its fortran_order is damaged");
    const std::size_t claimed = header.shape.size() * size_of(header.dtype);
    require(claimed <= file_bytes - header.data_offset, "it is cut short: ", header.dtype, ' ',
            header.shape, " needs ", claimed, " bytes, and it holds ",
            file_bytes - header.data_offset);
    return header;
}

} // namespace

NpyHeader read_npy_header(const std::string& name, std::uint64_t file_bytes,
                          FunctionRef<void(void* data, std::size_t bytes)> read) {
    try {
        return parse_npy_header(file_bytes, read);
    } catch (const InvalidArgument& problem) {
        throw FileError(name, problem.what());
    }
}

std::string format_npy_header(DType dtype, const Shape& shape) {
    constexpr std::size_t preamble = npy_magic.size() + 4;
    std::string text =
        concat("{'descr': '", size_of(dtype) == 1 ? '|' : native_order, type_code(dtype),
               "', 'fortran_order': False, 'shape': ", shape, ", }");
    text.resize(round_up(preamble + text.size() + 1, 64) - preamble, ' ');
    text.back() = '\n';
    return concat(npy_magic, '\1', '\0', static_cast<char>(text.size() % 256),
                  static_cast<char>(text.size() / 256), text);
}

void swap_bytes(const MutableHostView& array) {
    visit_dtype(array.dtype(), [&](auto type) {
        auto* const bytes = static_cast<std::byte*>(array.data());
        for (std::size_t start = 0; start < array.bytes(); start += sizeof type) {
            std::reverse(bytes + start, bytes + start + sizeof type);
        }
    });
}

} // namespace powertrain::io
