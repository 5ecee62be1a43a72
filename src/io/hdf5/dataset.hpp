#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <powertrain/streams.hpp>

#include "io/hdf5/library.hpp"

// HDF5 tells where the elements lie, and we read them ourselves: it would do so on one thread, and
// make up those that it cannot find.
namespace powertrain::io::hdf5 {

/// A data set of numbers.
struct Dataset {
    /// For messages.
    std::string name{};
    std::string path{};
    std::shared_ptr<const Handle> handle{};
    /// If set, `path` in this file is opened for each read: thousands of sources cannot stay open.
    std::filesystem::path reopen{};
    /// How many virtual data sets lead to it. Only at 0 is it known to be needed whole, so that an
    /// element that is missing is an error before it is read.
    int depth = 0;

    [[nodiscard]] std::shared_ptr<const Handle> opened(const Session& session) const;
    /// What a Reader keeps.
    [[nodiscard]] Dataset kept() const;
};

/// By file and path; nothing for one that is still being opened.
using OpenedSources =
    std::map<std::pair<std::filesystem::path, std::string>, std::optional<Reader>>;

/// A scalar has the shape (1).
Reader read_dataset(const Dataset& dataset, OpenedSources& sources);

/// How a data set's elements are stored.
struct Elements {
    /// As they are read.
    ArrayLayout layout;
    /// They are stored in that type, so their bytes can be used as they are or once swapped.
    bool plain;
    bool swapped;
};

/// Through HDF5's own conversions and filters.
void read_by_library(const Dataset& dataset, const Shape& origin, const MutableHostView& out);

Reader read_chunked(const Dataset& dataset, const Elements& elements, hid_t creation);
Reader read_virtual(const Dataset& dataset, const ArrayLayout& layout, hid_t creation,
                    OpenedSources& sources);

/// The first regular file among the places where HDF5 looks for one that the file `owner` names.
/// `variable` is the environment's list of folders.
std::optional<std::filesystem::path> find_named_file(const std::filesystem::path& owner,
                                                     const std::filesystem::path& named,
                                                     const char* variable);

} // namespace powertrain::io::hdf5
