#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "io/hdf5/library.hpp"
#include "support/function_ref.hpp"
#include "support/sections.hpp"

namespace powertrain::io::hdf5 {

/// Some indices along each axis of an array, in every combination. An index's rank is how many
/// come before it.
class Selection {
public:
    /// What a data space selects of an array of this shape. An unlimited one ends with the array.
    Selection(const Session& session, hid_t space, const Shape& array);

    /// How many indices there are along each axis.
    [[nodiscard]] Shape counts() const;
    /// One past the last index along each axis.
    [[nodiscard]] Shape reach() const;

    /// An axis that goes on without end, in blocks of `block` indices.
    struct Endless {
        std::size_t axis;
        std::size_t block;
    };
    [[nodiscard]] const std::optional<Endless>& endless() const noexcept { return endless_; }

    /// Only the ranks [begin, end) along one axis.
    [[nodiscard]] Selection narrowed(std::size_t axis, std::size_t begin, std::size_t end) const;

    /// Gets the same box twice: by its indices and by its ranks.
    using Visit = FunctionRef<void(const Section& indices, const Section& ranks)>;
    void for_indices_in(const Section& window, Visit visit) const;
    void for_ranks_in(const Section& window, Visit visit) const;

private:
    struct Run {
        std::size_t index;
        std::size_t rank;
        std::size_t count;
    };

    void add(std::size_t axis, std::size_t index, std::size_t count);
    void add_regular(const Session& session, hid_t space, const Shape& array);
    void add_blocks(const Session& session, hid_t space);
    void walk(std::size_t axis, std::size_t Run::*start, const Section& window, Section& indices,
              Section& ranks, Visit visit) const;

    std::vector<std::vector<Run>> axes_;
    std::optional<Endless> endless_;
};

} // namespace powertrain::io::hdf5
