#include "support/host_copy.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/joint_layout.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain {
namespace {

template <std::ptrdiff_t Bytes>
void copy_elements(const JointLayout& layout, const std::byte* source, std::byte* target) {
    const std::ptrdiff_t length = layout.extents[0];
    if (layout.has_dense_runs()) {
        layout.for_each_run([&](std::ptrdiff_t from, std::ptrdiff_t to) {
            std::memcpy(target + to * Bytes, source + from * Bytes, length * Bytes);
        });
        return;
    }
    // A transposing copy stays in the cache if it takes a narrow band of each run at a time.
    const std::ptrdiff_t source_step = layout.source_strides[0];
    const std::ptrdiff_t target_step = layout.target_strides[0];
    const bool transposing = std::max(std::abs(source_step), std::abs(target_step)) * Bytes > 64;
    const std::ptrdiff_t band = transposing ? 64 : length;
    for (std::ptrdiff_t first = 0; first < length; first += band) {
        const std::ptrdiff_t end = std::min(first + band, length);
        layout.for_each_run([&](std::ptrdiff_t from, std::ptrdiff_t to) {
            for (std::ptrdiff_t index = first; index < end; ++index) {
                std::memcpy(target + (to + index * target_step) * Bytes,
                            source + (from + index * source_step) * Bytes, Bytes);
            }
        });
    }
}

template <class To, class From> bool holds_exactly(From value) {
    if constexpr (std::is_integral_v<From>) {
        return std::in_range<To>(value);
    } else {
        using Limits = std::numeric_limits<To>;
        constexpr double past_largest = 2.0 * static_cast<double>(To{1} << (Limits::digits - 1));
        return value >= static_cast<double>(Limits::min()) && value < past_largest &&
               static_cast<From>(static_cast<To>(value)) == value;
    }
}

/// Returns how many values it converted before one that To cannot hold.
template <class To, class From>
std::size_t convert_values(const From* source, To* target, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        if constexpr (std::is_same_v<From, Half>) {
            const float value = to_float(source[index]);
            if (convert_values(&value, target + index, 1) == 0) {
                return index;
            }
        } else if constexpr (std::is_same_v<To, Half>) {
            target[index] = to_half(static_cast<float>(source[index]));
        } else {
            if constexpr (std::is_integral_v<To>) {
                if (!holds_exactly<To>(source[index])) {
                    return index;
                }
            }
            target[index] = static_cast<To>(source[index]); // NOLINT(bugprone-signed-char-misuse)
        }
    }
    return count;
}

[[noreturn]] void refuse_element(const HostView& dense, std::size_t flat_index, DType dtype) {
    const Shape index = index_in(dense.shape(), flat_index);
    const HostView element = dense.reshape({dense.size()}).select(0, flat_index);
    refuse("the ", dense.dtype(), " value ",
           HostArray::copy_of(element, DType::f64).values<double>()[0],
           index.rank() == 0 ? "" : " at " + to_string(index), " does not fit the type ", dtype);
}

} // namespace

void copy_into(const HostView& source, const MutableHostView& out) {
    require_layout("copy: the output", out, source.dtype(), source.shape());
    if (source.size() == 0) {
        return;
    }
    const JointLayout layout(source, out);
    const auto* const from = static_cast<const std::byte*>(source.data());
    auto* const to = static_cast<std::byte*>(out.data());
    visit_dtype(source.dtype(), [&](auto type) { copy_elements<sizeof type>(layout, from, to); });
}

void convert_into(const HostView& source, const MutableHostView& out) {
    const std::size_t converted = visit_dtype(source.dtype(), [&]<class From>(From) {
        return visit_dtype(out.dtype(), [&]<class To>(To) {
            return convert_values(static_cast<const From*>(source.data()),
                                  static_cast<To*>(out.data()), source.size());
        });
    });
    if (converted != source.size()) {
        refuse_element(source, converted, out.dtype());
    }
}

HostArray HostArray::copy_of(const HostView& source) {
    HostArray copy(source.dtype(), source.shape());
    copy_into(source, copy);
    return copy;
}

HostArray HostArray::copy_of(const HostView& source, DType dtype) {
    if (dtype == source.dtype()) {
        return copy_of(source);
    }
    if (!source.is_contiguous()) {
        return copy_of(copy_of(source), dtype);
    }
    HostArray copy(dtype, source.shape());
    convert_into(source, copy);
    return copy;
}

} // namespace powertrain
