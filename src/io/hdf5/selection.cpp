#include "io/hdf5/selection.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "io/frame_stack.hpp"
#include "support/require.hpp"

namespace powertrain::io::hdf5 {

Selection::Selection(const Session& session, hid_t space, const Shape& array)
    : axes_(array.rank()) {
    const H5S_sel_type kind = H5Sget_select_type(space);
    if (kind == H5S_SEL_ALL) {
        for (std::size_t axis = 0; axis < array.rank(); ++axis) {
            add(axis, 0, array[axis]);
        }
    } else if (kind == H5S_SEL_HYPERSLABS) {
        if (H5Sget_simple_extent_ndims(space) != static_cast<int>(array.rank())) {
            throw FileError(session.name(), concat("has the shape ", array,
                                                   ", but is mapped with another number of axes"));
        }
        H5Sis_regular_hyperslab(space) > 0 ? add_regular(session, space, array)
                                           : add_blocks(session, space);
    }
}

void Selection::add(std::size_t axis, std::size_t index, std::size_t count) {
    std::vector<Run>& runs = axes_[axis];
    if (!runs.empty() && index <= runs.back().index + runs.back().count) {
        runs.back().count = std::max(runs.back().count, index + count - runs.back().index);
    } else if (count > 0) {
        runs.push_back({index, runs.empty() ? 0 : runs.back().rank + runs.back().count, count});
    }
}

void Selection::add_regular(const Session& session, hid_t space, const Shape& array) {
    std::array<hsize_t, H5S_MAX_RANK> start{};
    auto stride = start;
    auto count = start;
    auto block = start;
    session.check(
        H5Sget_regular_hyperslab(space, start.data(), stride.data(), count.data(), block.data()),
        unreadable);
    for (std::size_t axis = 0; axis < array.rank(); ++axis) {
        const bool endless = count[axis] == H5S_UNLIMITED || block[axis] == H5S_UNLIMITED;
        if (endless) {
            endless_ = {axis, block[axis]};
        }
        const hsize_t end = endless ? array[axis] : H5S_UNLIMITED;
        for (hsize_t step = 0, index = start[axis]; step < count[axis] && index < end;
             ++step, index += stride[axis]) {
            if (step > max_frames) {
                throw FileError(session.name(), concat("maps over ", max_frames, " blocks"));
            }
            add(axis, index, std::min(block[axis], end - index));
        }
    }
}

void Selection::add_blocks(const Session& session, hid_t space) {
    const auto blocks =
        static_cast<std::size_t>(session.check(H5Sget_select_hyper_nblocks(space), unreadable));
    const std::size_t rank = axes_.size();
    std::vector<hsize_t> corners(2 * rank * blocks);
    session.check(H5Sget_select_hyper_blocklist(space, 0, blocks, corners.data()), unreadable);
    for (std::size_t axis = 0; axis < rank; ++axis) {
        std::set<std::pair<hsize_t, hsize_t>> spans;
        for (std::size_t block = 0; block < blocks; ++block) {
            spans.emplace(corners[2 * block * rank + axis], corners[(2 * block + 1) * rank + axis]);
        }
        for (const auto& [first, last] : spans) {
            add(axis, first, last + 1 - first);
        }
    }
    if (static_cast<hssize_t>(counts().size()) != H5Sget_select_npoints(space)) {
        throw FileError(session.name(), "maps other rows or columns in some frames than in others");
    }
}

Shape Selection::counts() const {
    Shape counts;
    for (const std::vector<Run>& runs : axes_) {
        counts.push_back(runs.empty() ? 0 : runs.back().rank + runs.back().count);
    }
    return counts;
}

Shape Selection::reach() const {
    Shape reach;
    for (const std::vector<Run>& runs : axes_) {
        reach.push_back(runs.empty() ? 0 : runs.back().index + runs.back().count);
    }
    return reach;
}

Selection Selection::narrowed(std::size_t axis, std::size_t begin, std::size_t end) const {
    Selection part = *this;
    part.axes_[axis] = std::vector<Run>();
    for (const Run& run : axes_[axis]) {
        const std::size_t first = std::max(run.rank, begin);
        if (const std::size_t last = std::min(run.rank + run.count, end); first < last) {
            part.add(axis, run.index + first - run.rank, last - first);
        }
    }
    return part;
}

void Selection::for_indices_in(const Section& window, Visit visit) const {
    Section indices = window;
    Section ranks = window;
    walk(0, &Run::index, window, indices, ranks, visit);
}

void Selection::for_ranks_in(const Section& window, Visit visit) const {
    Section indices = window;
    Section ranks = window;
    walk(0, &Run::rank, window, indices, ranks, visit);
}

void Selection::walk(std::size_t axis, std::size_t Run::*start, const Section& window,
                     Section& indices, Section& ranks, Visit visit) const {
    if (axis == axes_.size()) {
        visit(indices, ranks);
        return;
    }
    for (const Run& run : axes_[axis]) {
        const std::size_t first = std::max(run.*start, window.origin[axis]);
        const std::size_t end =
            std::min(run.*start + run.count, window.origin[axis] + window.shape[axis]);
        if (first < end) {
            indices.origin[axis] = run.index + first - run.*start;
            ranks.origin[axis] = run.rank + first - run.*start;
            indices.shape[axis] = ranks.shape[axis] = end - first;
            walk(axis + 1, start, window, indices, ranks, visit);
        }
    }
}

} // namespace powertrain::io::hdf5
