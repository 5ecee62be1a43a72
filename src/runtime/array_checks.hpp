#pragma once

#include <cstddef>

#include <powertrain/array.hpp>

namespace powertrain::runtime {

/// The largest power of two, at most 64, that divides the address in bytes of the first element
/// and the byte strides of the axes before `row_axis`: how far the start of every row is aligned.
std::size_t row_alignment(const Array& array, std::size_t row_axis);

/// How many elements lie from a view's first to just past its last. Its strides are not negative.
std::size_t spanned_elements(const ArrayLayout& layout);

/// Whether the two may share an element. Exact for views that differ by a slice along one axis;
/// otherwise it compares the ranges that they span.
bool may_overlap(const Array& first, const Array& second);

/// Whether both are the same elements in the same order, as in a call that works in place.
bool same_view(const Array& first, const Array& second);

} // namespace powertrain::runtime
