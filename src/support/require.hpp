#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include <powertrain/array_layout.hpp>
#include <powertrain/error.hpp>

#include "support/text.hpp"

// Argument checks. They build their message only on failure, so a warm call allocates nothing.
namespace powertrain {

template <class... Pieces> [[noreturn, gnu::cold]] void refuse(const Pieces&... message) {
    throw InvalidArgument(concat(message...));
}

template <class... Pieces> void require(bool condition, const Pieces&... message) {
    if (!condition) [[unlikely]] {
        refuse(message...);
    }
}

/// `role` begins the message: "resize: the input".
void require_dtype(std::string_view role, const ArrayLayout& array,
                   std::initializer_list<DType> allowed);
void require_not_empty(std::string_view role, const ArrayLayout& array);
void require_layout(std::string_view role, const ArrayLayout& array, DType dtype,
                    const Shape& shape);

} // namespace powertrain
