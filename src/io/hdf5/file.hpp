#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/streams.hpp>

// This header includes none of HDF5's, so that any source may include it.
namespace powertrain::io::hdf5 {

class Handle;

/// A file that is open for reading. Errors name it and the data set.
class File {
public:
    explicit File(const std::filesystem::path& path);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    /// "scan.h5: /exchange/data"
    [[nodiscard]] std::string name_of(const std::string& path) const { return name_ + ": " + path; }

    /// Whether every link along the path is there. The last one may still lead nowhere.
    [[nodiscard]] bool has(const std::string& path) const;
    /// The names in a group, in alphabetical order. Anything else has none.
    [[nodiscard]] std::vector<std::string> members(const std::string& path) const;
    [[nodiscard]] std::vector<std::string> attributes(const std::string& path) const;
    /// Nothing unless it is a data set.
    [[nodiscard]] std::optional<Shape> shape(const std::string& path) const;

    /// A data set that was made, but never written to.
    [[nodiscard]] bool is_blank(const std::string& path) const;

    /// The data set, or its attribute, if that is one string.
    [[nodiscard]] std::optional<std::string> text(const std::string& path) const;
    [[nodiscard]] std::optional<std::string> text(const std::string& path, const char* name) const;

    /// A list, or one number alone.
    [[nodiscard]] std::vector<double> numbers(const std::string& path) const;
    /// None if the attribute is missing, or holds something else.
    [[nodiscard]] std::vector<double> numbers(const std::string& path, const char* name) const;

    /// An element that is not stored is an error, where HDF5 itself would make it up.
    [[nodiscard]] Reader array(const std::string& path) const;

private:
    std::string name_;
    std::shared_ptr<const Handle> handle_;
};

/// Another folder in which HDF5 looks for filters.
void add_plugin_folder(const std::filesystem::path& folder);

} // namespace powertrain::io::hdf5
