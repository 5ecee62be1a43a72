#include <algorithm>
#include <array>
#include <vector>

#include "io/file_runs.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/hdf5/filters.hpp"
#include "io/npy_header.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/sections.hpp"

namespace powertrain::io::hdf5 {
namespace {

/// Finding a chunk's address walks through the others, each for the price of copying this many
/// bytes.
constexpr std::size_t lookup_bytes = 32;
/// A thread keeps a buffer up to this size, since fresh pages cost as much as decoding into them.
constexpr std::size_t kept_buffer_bytes = std::size_t{32} << 20U;

using Coordinates = std::array<hsize_t, H5S_MAX_RANK>;

std::vector<Filter> pipeline_of(const Session& session, hid_t creation) {
    std::vector<Filter> pipeline(
        static_cast<std::size_t>(session.check(H5Pget_nfilters(creation), unreadable)));
    for (Filter& filter : pipeline) {
        std::array<char, 128> name{};
        std::size_t count = 16;
        filter.parameters.resize(count);
        filter.id = session.check(
            H5Pget_filter2(creation, static_cast<unsigned>(&filter - pipeline.data()), nullptr,
                           &count, filter.parameters.data(), name.size() - 1, name.data(), nullptr),
            unreadable);
        filter.name = name[0] != '\0' ? name.data() : "unnamed";
    }
    return pipeline;
}

/// Before 1.14, HDF5 reports wrong addresses behind a user's block, and where the only unlimited
/// axis is not the first.
bool has_true_addresses(const Session& session, hid_t dataset) {
    hsize_t user_block = 0;
    const Handle file(session.check(H5Iget_file_id(dataset), unreadable));
    session.check(H5Pget_userblock(Handle(H5Fget_create_plist(file)), &user_block), unreadable);
    Coordinates most{};
    session.check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, most.data()),
                  unreadable);
    return user_block == 0 &&
           (most[0] == H5S_UNLIMITED || std::count(most.begin(), most.end(), H5S_UNLIMITED) != 1);
}

/// HDF5 2 renamed the function with these arguments.
herr_t read_stored_chunk(hid_t dataset, const Coordinates& corner, std::uint32_t* skipped,
                         void* data) {
    using Function = herr_t(hid_t, hid_t, const hsize_t*, std::uint32_t*, void*);
    static void* const renamed = hdf5_library().find("H5Dread_chunk1");
    static auto* const function = reinterpret_cast<Function*>(
        renamed != nullptr ? renamed : hdf5_library().get("H5Dread_chunk"));
    return function(dataset, H5P_DEFAULT, corner.data(), skipped, data);
}

class Chunks {
public:
    Chunks(const Dataset& dataset, const Elements& elements, hid_t creation)
        : dataset_(dataset.kept()), elements_(elements) {
        const Session session(dataset.name);
        const hid_t handle = *dataset.handle;
        const Shape& shape = elements.layout.shape();
        Coordinates extents{};
        session.check(H5Pget_chunk(creation, H5S_MAX_RANK, extents.data()), unreadable);
        for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
            chunk_.push_back(std::max<hsize_t>(extents[axis], 1));
            grid_.push_back(ceil_div(shape[axis], chunk_[axis]));
        }
        hsize_t stored = 0;
        session.check(H5Dget_num_chunks(handle, Handle(H5Dget_space(handle)), &stored), unreadable);
        complete_ = stored >= grid_.size();
        if (!complete_ && dataset.depth == 0) {
            throw FileError(session.name(), concat("claims the shape ", shape, ", but holds only ",
                                                   stored, " of its ", grid_.size(), " chunks"));
        }
        pipeline_ = pipeline_of(session, creation);
        unsigned unfiltered_edges = 0;
        session.check(H5Pget_chunk_opts(creation, &unfiltered_edges), unreadable);
        const bool ours = elements.plain && unfiltered_edges == 0 && can_decode(pipeline_);
        if (ours && complete_ && grid_.size() <= chunk_bytes() / lookup_bytes &&
            has_true_addresses(session, handle)) {
            find_addresses(session, handle);
        }
        by_library_ = !ours || (pipeline_.empty() && places_.empty());
        if (by_library_) {
            require_plugins();
        }
    }

    /// Plain chunks are read in part, but others only whole.
    [[nodiscard]] Shape block() const { return pipeline_.empty() ? Shape() : chunk_; }

    void read(const Shape& origin, const MutableHostView& out) const {
        if (by_library_ && complete_) {
            read_by_library(dataset_, origin, out);
            return;
        }
        const std::vector<Section> parts =
            cut_into_sections(out.shape(), {.grain = chunk_, .phase = origin});
        Access access;
        if (places_.empty()) {
            access.dataset = dataset_.opened(Session(dataset_.name));
        } else {
            access.file.emplace(file_);
        }
        const auto read_part = [&](std::size_t index) {
            Shape first = origin;
            for (std::size_t axis = 0; axis < first.rank(); ++axis) {
                first[axis] += parts[index].origin[axis];
            }
            read_within_chunk(access, first, section_of(out, parts[index]));
        };
        if (!by_library_ && !pipeline_.empty()) {
            parallel_for(parts.size(), read_part);
            return;
        }
        for (std::size_t index = 0; index < parts.size(); ++index) {
            read_part(index);
        }
        if (by_library_) {
            read_by_library(dataset_, origin, out);
        }
    }

private:
    struct Place {
        haddr_t address = 0;
        hsize_t bytes = 0;
        unsigned skipped = 0;
    };

    /// One or the other.
    struct Access {
        std::optional<InputFile> file;
        std::shared_ptr<const Handle> dataset;
    };

    [[nodiscard]] std::size_t chunk_bytes() const {
        return chunk_.size() * size_of(elements_.layout.dtype());
    }

    [[nodiscard]] Coordinates corner_of(const Shape& index) const {
        Coordinates corner{};
        std::transform(index.begin(), index.end(), chunk_.begin(), corner.begin(),
                       std::multiplies());
        return corner;
    }

    void find_addresses(const Session& session, hid_t handle) {
        file_ = file_of(session, handle);
        places_.resize(grid_.size());
        for (std::size_t index = 0; index < places_.size(); ++index) {
            Place& place = places_[index];
            session.check(H5Dget_chunk_info_by_coord(handle,
                                                     corner_of(index_in(grid_, index)).data(),
                                                     &place.skipped, &place.address, &place.bytes),
                          unreadable);
        }
    }

    void require_plugins() const {
        for (const Filter& filter : pipeline_) {
            if (H5Zfilter_avail(filter.id) <= 0) {
                throw FileError(dataset_.name,
                                concat("needs the HDF5 compression filter ", filter.id, " (",
                                       filter.name,
                                       "), which is missing: install its plug-in, as Python's "
                                       "hdf5plugin has, and put that folder in HDF5_PLUGIN_PATH"));
            }
        }
    }

    [[nodiscard]] Place place_of(const Access& access, const Shape& index) const {
        Place place;
        if (access.file) {
            std::size_t position = 0;
            for (std::size_t axis = 0; axis < index.rank(); ++axis) {
                position = position * grid_[axis] + index[axis];
            }
            place = places_[position];
        } else {
            const Session session(dataset_.name);
            H5Dget_chunk_storage_size(*access.dataset, corner_of(index).data(), &place.bytes);
        }
        // No filter of ours more than doubles a chunk.
        if (place.bytes == 0 || (!by_library_ && place.bytes > 2 * chunk_bytes() + 4096)) {
            throw FileError(dataset_.name, concat("its chunk ", index, " was never written"));
        }
        return place;
    }

    /// With the library's filters, this only makes sure that the chunk is there.
    void read_within_chunk(const Access& access, const Shape& first,
                           const MutableHostView& out) const {
        Shape index = first;
        Section inside{first, out.shape()};
        for (std::size_t axis = 0; axis < first.rank(); ++axis) {
            index[axis] /= chunk_[axis];
            inside.origin[axis] %= chunk_[axis];
        }
        const Place place = place_of(access, index);
        if (by_library_) {
            return;
        }
        thread_local std::vector<std::uint8_t> buffer;
        const bool direct = out.is_contiguous() && (pipeline_.empty() || out.shape() == chunk_);
        const Shape& shape = pipeline_.empty() ? out.shape() : chunk_;
        const std::size_t room = direct ? 0 : shape.size() * size_of(out.dtype());
        buffer.resize(
            std::max<std::size_t>(buffer.size(), room + (pipeline_.empty() ? 0 : place.bytes)));
        const MutableHostView target =
            direct ? out : MutableHostView(buffer.data(), {out.dtype(), shape});
        if (pipeline_.empty()) {
            read_plain(*access.file, place, inside.origin, target);
        } else {
            decode(access, index, place, buffer.data() + room, target);
        }
        if (elements_.swapped) {
            swap_bytes(target);
        }
        if (!direct) {
            copy_into(pipeline_.empty() ? target : section_of(target, inside), out);
        }
        if (buffer.size() > kept_buffer_bytes) {
            buffer = std::vector<std::uint8_t>();
        }
    }

    void read_plain(const InputFile& file, const Place& place, const Shape& origin,
                    const MutableHostView& out) const {
        for_each_file_run({out.dtype(), chunk_}, origin, out.shape(),
                          [&](std::size_t in_chunk, std::size_t in_block, std::size_t bytes) {
                              file.read_at(place.address + in_chunk,
                                           static_cast<std::byte*>(out.data()) + in_block, bytes);
                          });
    }

    void decode(const Access& access, const Shape& index, Place place, std::uint8_t* stored,
                const MutableHostView& out) const {
        if (access.file) {
            access.file->read_at(place.address, stored, place.bytes);
        } else {
            const Session session(dataset_.name);
            session.check(
                read_stored_chunk(*access.dataset, corner_of(index), &place.skipped, stored),
                unreadable);
        }
        if (!decode_chunk(pipeline_, place.skipped, {stored, place.bytes},
                          {static_cast<std::uint8_t*>(out.data()), out.bytes()})) {
            throw FileError(dataset_.name, concat("its chunk ", index, " is damaged"));
        }
    }

    Dataset dataset_;
    Elements elements_;
    Shape chunk_;
    /// How many chunks there are along each axis.
    Shape grid_;
    std::vector<Filter> pipeline_;
    bool complete_ = false;
    bool by_library_ = false;
    /// Where each chunk lies in `file_`, if that is quicker than asking HDF5 for it.
    std::vector<Place> places_;
    std::filesystem::path file_;
};

} // namespace

Reader read_chunked(const Dataset& dataset, const Elements& elements, hid_t creation) {
    const auto chunks = std::make_shared<const Chunks>(dataset, elements, creation);
    return {
        elements.layout.dtype(),
        elements.layout.shape(),
        [chunks](const Shape& origin, const MutableHostView& out) { chunks->read(origin, out); },
        {.block = chunks->block()}};
}

} // namespace powertrain::io::hdf5
