#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/frame_stack.hpp"
#include "io/hdf5/library.hpp"

namespace powertrain::io::hdf5 {

/// A data set of numbers. Errors name the file and the data set.
class Dataset {
public:
    Dataset(const Session& session, hid_t file, const std::string& path);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] std::optional<std::string> attribute(const char* name) const;

    /// Throws unless all of its pixels can be read. HDF5 itself would make up those that are
    /// absent.
    [[nodiscard]] FrameStack frames() const;

    /// A list with a value for each frame.
    [[nodiscard]] std::vector<double> numbers() const;

private:
    std::string name_;
    std::shared_ptr<const Handle> handle_;
};

} // namespace powertrain::io::hdf5
