#pragma once

#include <cstddef>
#include <vector>

#include <powertrain/shape.hpp>

namespace powertrain {

/// A box of an array's indices.
struct Section {
    Shape origin{};
    Shape shape{};
};

/// `value` along each of `rank` axes.
Shape filled_shape(std::size_t rank, std::size_t value);

inline Section whole_section(const Shape& shape) {
    return {filled_shape(shape.rank(), 0), shape};
}

/// That part of an Array, a HostView, a Reader or a Writer.
template <class View> View section_of(View view, const Section& section) {
    for (std::size_t axis = 0; axis < section.shape.rank(); ++axis) {
        if (section.origin[axis] != 0 || section.shape[axis] != view.extent(axis)) {
            view =
                view.slice(axis, section.origin[axis], section.origin[axis] + section.shape[axis]);
        }
    }
    return view;
}

struct Cuts {
    /// The most elements in a section, where the grain allows.
    std::size_t elements = 0;
    /// An index plus its phase is a multiple of this at every cut. An axis whose grain is 0 or is
    /// left out stays whole.
    Shape grain{};
    Shape phase{};
    /// Each section is one unbroken run of an array in C order.
    bool dense = false;
};

/// Sections of about equal size that cover the shape, in C order. Outer axes are cut first.
std::vector<Section> cut_into_sections(const Shape& shape, const Cuts& cuts);

} // namespace powertrain
