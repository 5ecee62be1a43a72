#include <algorithm>
#include <cstdint>
#include <vector>

#include "io/frame_stack.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/hdf5/selection.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr int max_virtual_depth = 8;
/// More would come near the limit on open files.
constexpr std::size_t most_open_sources = 32;

/// Some elements of a virtual data set, and what they hold, by rank.
struct Mapping {
    Selection place;
    Reader source;
};

struct EndlessSources : FileError {
    using FileError::FileError;
};

Section relative_to(const Shape& origin, Section section) {
    for (std::size_t axis = 0; axis < origin.rank(); ++axis) {
        section.origin[axis] -= origin[axis];
    }
    return section;
}

void require_held(const std::string& name, const Shape& held, const Section& wanted) {
    for (std::size_t axis = 0; axis < held.rank(); ++axis) {
        if (const std::size_t end = wanted.origin[axis] + wanted.shape[axis]; end > held[axis]) {
            throw FileError(name, concat("has the shape ", held, ", but is mapped up to index ",
                                         end - 1, " of axis ", axis));
        }
    }
}

/// The selected elements as an array of their own.
Reader picked(const std::string& name, const Reader& source, const Selection& selection) {
    const auto read = [=](const Shape& origin, const MutableHostView& out) {
        selection.for_ranks_in({origin, out.shape()}, [&](const auto& indices, const auto& ranks) {
            require_held(name, source.shape(), indices);
            source.read(indices.origin, section_of(out, relative_to(origin, ranks)));
        });
    };
    return {source.dtype(), selection.counts(), read, source.storage()};
}

Shape long_axes_of(const Shape& shape) {
    Shape extents;
    for (const std::size_t extent : shape) {
        extent == 1 ? void() : extents.push_back(extent);
    }
    return extents;
}

/// The same elements in C order. Where the inner axes agree, the outer ones may be counted anew.
Reader as_shape(const std::string& name, const Reader& source, const Shape& shape) {
    const Shape from = long_axes_of(source.shape());
    const Shape to = long_axes_of(shape);
    if (from == to) {
        return source.reshape(shape);
    }
    std::size_t inner = 0;
    while (inner < std::min(from.rank(), to.rank()) &&
           from[from.rank() - 1 - inner] == to[to.rank() - 1 - inner]) {
        ++inner;
    }
    if (source.size() != shape.size() || (inner == 0 && to.rank() > 1)) {
        throw FileError(name, concat("its part ", source.shape(), " is mapped onto ", shape));
    }
    const Reader whole = source.reshape(from);
    const Shape outer_from(std::span(from.begin(), from.rank() - inner));
    const Shape outer_to(std::span(to.begin(), to.rank() - inner));
    const auto read = [=](const Shape& origin, const MutableHostView& out) {
        const Shape outer(std::span(out.shape().begin(), outer_to.rank()));
        for (std::size_t step = 0; step < outer.size(); ++step) {
            MutableHostView part = out;
            std::size_t position = 0;
            for (std::size_t axis = 0; axis < outer.rank(); ++axis) {
                const std::size_t index = index_in(outer, step)[axis];
                position = position * outer_to[axis] + origin[axis] + index;
                part = part.slice(axis, index, index + 1);
            }
            Section wanted{index_in(outer_from, position), filled_shape(outer_from.rank(), 1)};
            for (std::size_t axis = outer.rank(); axis < out.rank(); ++axis) {
                wanted.origin.push_back(origin[axis]);
                wanted.shape.push_back(out.extent(axis));
            }
            whole.read(wanted.origin, part.reshape(wanted.shape));
        }
    };
    Shape block = filled_shape(to.rank(), 1);
    for (std::size_t axis = 1; axis <= inner; ++axis) {
        block[to.rank() - axis] = whole.storage().block[from.rank() - axis];
    }
    return Reader(source.dtype(), to, read, {.block = block}).reshape(shape);
}

/// A name with "%b" stands for a source for each block.
std::string name_for_block(const std::string& pattern, std::size_t block) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool code = pattern[at] == '%' && ++at < pattern.size();
        name += code && pattern[at] == 'b' ? concat(block) : pattern.substr(at, 1);
    }
    return name;
}

class MappingList {
public:
    MappingList(const Dataset& dataset, const ArrayLayout& layout, OpenedSources& sources)
        : dataset_(dataset), session_(dataset.name), layout_(layout), sources_(sources),
          owner_(file_of(session_, *dataset.handle)) {}

    std::vector<Mapping> list(hid_t creation) {
        std::size_t count = 0;
        session_.check(H5Pget_virtual_count(creation, &count), unreadable);
        for (std::size_t index = 0; index < count; ++index) {
            const auto name_from = [&](const auto& get) {
                return queried_name(session_, [&](char* name, std::size_t room) {
                    return get(creation, index, name, room);
                });
            };
            const std::string file = name_from(H5Pget_virtual_filename);
            const std::string path = name_from(H5Pget_virtual_dsetname);
            const Handle from(session_.check(H5Pget_virtual_srcspace(creation, index), unreadable));
            const Handle to(session_.check(H5Pget_virtual_vspace(creation, index), unreadable));
            const Selection place(session_, to, layout_.shape());
            const auto& endless = place.endless();
            if (!endless || name_for_block(file + path, 0) == name_for_block(file + path, 1)) {
                add(place, name_for_block(file, 0), name_for_block(path, 0), from);
                continue;
            }
            const std::size_t size = std::max<std::size_t>(endless->block, 1);
            for (std::size_t block = 0; block < place.counts()[endless->axis] / size; ++block) {
                add(place.narrowed(endless->axis, block * size, (block + 1) * size),
                    name_for_block(file, block), name_for_block(path, block), from);
            }
        }
        return std::move(mappings_);
    }

private:
    Reader open_source(const std::string& name, const std::string& file, const std::string& path) {
        const auto found = file == "." ? owner_ : find_named_file(owner_, file, "HDF5_VDS_PREFIX");
        if (!found) {
            throw FileError(dataset_.name,
                            concat("is virtual, and its source ", file, " is missing"));
        }
        const auto [known, is_new] = sources_.try_emplace({*found, path});
        if (is_new && dataset_.depth < max_virtual_depth) {
            const Session inner(name);
            try {
                Handle handle = open_dataset(inner, open_file(inner, *found), path);
                known->second =
                    read_dataset({.name = name,
                                  .path = path,
                                  .handle = std::make_shared<const Handle>(std::move(handle)),
                                  .reopen = sources_.size() > most_open_sources ? *found : "",
                                  .depth = dataset_.depth + 1},
                                 sources_);
            } catch (const FileError&) {
                sources_.erase(known);
                throw;
            }
        }
        if (!known->second) {
            throw EndlessSources(dataset_.name, "is a virtual data set that leads back to itself");
        }
        return *known->second;
    }

    Mapping mapping_of(Selection place, const std::string& file, const std::string& path,
                       hid_t from) {
        const std::string name = concat(dataset_.name, ": its source ", path, " in ", file);
        const Reader source = open_source(name, file, path);
        Selection part(Session(name), from, source.shape());
        if (const auto ours = place.endless(), theirs = part.endless(); ours && theirs) {
            const std::size_t count =
                std::min(place.counts()[ours->axis], part.counts()[theirs->axis]);
            place = place.narrowed(ours->axis, 0, count);
            part = part.narrowed(theirs->axis, 0, count);
        }
        if (dataset_.depth == 0) {
            require_held(name, source.shape(), whole_section(part.reach()));
        }
        if (place.counts().size() == 0) {
            return {place, source};
        }
        return {place, as_shape(name, picked(name, source, part), place.counts())};
    }

    void add(const Selection& place, const std::string& file, const std::string& path, hid_t from) {
        try {
            if (place.counts().size() > 0) {
                mappings_.push_back(mapping_of(place, file, path, from));
            }
        } catch (const EndlessSources&) {
            throw;
        } catch (const FileError& error) {
            if (dataset_.depth == 0) {
                throw;
            }
            // The data set that leads here may not need this part.
            const auto fail = [error](const Shape&, const MutableHostView&) { throw error; };
            mappings_.push_back({place, Reader(layout_.dtype(), place.counts(), fail)});
        }
    }

    const Dataset& dataset_;
    Session session_;
    ArrayLayout layout_;
    OpenedSources& sources_;
    std::filesystem::path owner_;
    std::vector<Mapping> mappings_;
};

/// Throws unless the boxes, which may overlap, fill the window.
void require_filled(const std::string& name, const Section& window, std::vector<Section> boxes) {
    Shape cells = window.shape;
    for (std::size_t axis = 0; axis < cells.rank(); ++axis) {
        if (std::all_of(boxes.begin(), boxes.end(),
                        [&](const Section& box) { return box.shape[axis] == cells[axis]; })) {
            cells[axis] = 1;
            std::for_each(boxes.begin(), boxes.end(), [&](Section& box) { box.shape[axis] = 1; });
        }
    }
    const HostArray filled = HostArray::zeros(DType::u8, cells);
    const std::uint8_t yes = 1;
    for (const Section& box : boxes) {
        copy_into(HostView(&yes, {DType::u8, box.shape, Strides{}}),
                  section_of<MutableHostView>(filled, box));
    }
    const auto marks = filled.values<std::uint8_t>();
    if (const auto hole = std::find(marks.begin(), marks.end(), 0); hole != marks.end()) {
        const Shape index = index_in(cells, static_cast<std::size_t>(hole - marks.begin()));
        throw FileError(name, concat("is virtual, and its frame ", window.origin[0] + index[0],
                                     " has no source, or only for a part of it"));
    }
}

} // namespace

Reader read_virtual(const Dataset& dataset, const ArrayLayout& layout, hid_t creation,
                    OpenedSources& sources) {
    const auto mappings = std::make_shared<std::vector<Mapping>>(
        MappingList(dataset, layout, sources).list(creation));
    std::erase_if(*mappings, [](const Mapping& one) { return one.place.counts().size() == 0; });
    Shape block = filled_shape(layout.rank(), 1);
    for (const Mapping& mapping : *mappings) {
        for (std::size_t axis = 0; axis < block.rank(); ++axis) {
            block[axis] = std::max(block[axis], mapping.source.storage().block[axis]);
        }
    }
    // Without `out`, it only looks for holes.
    const auto read = [mappings, name = dataset.name](const Section& window,
                                                      const MutableHostView* out) {
        std::vector<Section> boxes;
        for (const Mapping& mapping : *mappings) {
            mapping.place.for_indices_in(window, [&](const auto& indices, const auto& ranks) {
                boxes.push_back(relative_to(window.origin, indices));
                if (out != nullptr) {
                    mapping.source.read(ranks.origin, section_of(*out, boxes.back()));
                }
            });
        }
        require_filled(name, window, boxes);
    };
    if (dataset.depth == 0) {
        Section first_pixels = whole_section(filled_shape(layout.rank(), 1));
        first_pixels.shape[0] = std::min(layout.extent(0), max_frames);
        read(first_pixels, nullptr);
    }
    return {layout.dtype(),
            layout.shape(),
            [read](const Shape& origin, const MutableHostView& out) {
                read({origin, out.shape()}, &out);
            },
            {.block = block}};
}

} // namespace powertrain::io::hdf5
