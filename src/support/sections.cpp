#include "support/sections.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace powertrain {
namespace {

void cut_from(std::size_t axis, const Section& section, const Cuts& cuts,
              std::vector<Section>& sections) {
    const std::size_t elements = section.shape.size();
    if (axis == section.shape.rank() || elements <= cuts.elements) {
        sections.push_back(section);
        return;
    }
    const std::size_t extent = section.shape[axis];
    const bool stays_whole = cuts.grain[axis] == 0;
    const std::size_t grain = stays_whole ? extent : cuts.grain[axis];
    const std::size_t phase = stays_whole ? 0 : cuts.phase[axis] % grain;
    const std::size_t grains = ceil_div(phase + extent, grain);
    const std::size_t fitting =
        std::max<std::size_t>(cuts.elements / (elements / extent) / grain, 1);
    const std::size_t step = ceil_div(grains, ceil_div(grains, fitting)) * grain;
    for (std::size_t begin = 0, end = step - phase; begin < extent; begin = end, end += step) {
        Section part = section;
        part.origin[axis] = begin;
        part.shape[axis] = std::min(end, extent) - begin;
        if (cuts.dense && part.shape[axis] > 1) {
            sections.push_back(part);
        } else {
            cut_from(axis + 1, part, cuts, sections);
        }
    }
}

} // namespace

Shape filled_shape(std::size_t rank, std::size_t value) {
    Shape shape;
    while (shape.rank() < rank) {
        shape.push_back(value);
    }
    return shape;
}

std::vector<Section> cut_into_sections(const Shape& shape, const Cuts& cuts) {
    std::vector<Section> sections;
    if (shape.size() != 0) {
        cut_from(0, whole_section(shape), cuts, sections);
    }
    return sections;
}

} // namespace powertrain
