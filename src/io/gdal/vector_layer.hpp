#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/gdal/dataset.hpp"

namespace powertrain::io::gdal {

/// Owns one of GDAL's opaque objects.
using OwnedHandle = std::unique_ptr<void, void (*)(void*)>;

/// As note_files_behind, for a raster or vector file; empty if GDAL does not open it.
std::vector<std::filesystem::path> files_of_dataset(const std::filesystem::path& path);

/// The file, if GDAL finds a layer with geometry in it.
Dataset open_if_vector(const std::filesystem::path& path);

/// The features of one layer, for one thread at a time.
class VectorLayer {
public:
    /// It takes the layer `wanted`. If that is empty it takes `usual`, else the only one.
    VectorLayer(const std::filesystem::path& path, Dataset dataset, const std::string& wanted,
                std::string_view usual = {});

    [[nodiscard]] const std::string& path() const noexcept { return path_; }
    /// As WKT, with coordinates in the order east, north; empty if there is none.
    [[nodiscard]] const std::string& crs() const noexcept { return crs_; }
    [[nodiscard]] std::vector<std::string> field_names() const;
    /// In any letter case. "fid" and the name of the features' own number give own_number.
    [[nodiscard]] std::optional<int> find_field(const std::string& name) const;
    /// The same, or a FileError that lists the fields.
    [[nodiscard]] int field(const std::string& name) const;
    static constexpr int own_number = -1;

    void rewind();
    /// Moves to the next feature; false at the end.
    bool next();

    /// These are about that feature. A field that is null gives "" and NaN.
    [[nodiscard]] std::int64_t feature_number() const;
    [[nodiscard]] std::string text(int field) const;
    /// Nothing if it holds text that is no number.
    [[nodiscard]] std::optional<double> number(int field) const;
    [[nodiscard]] std::optional<std::int64_t> integer(int field) const;
    /// Throws a FileError that names the feature and the field.
    [[noreturn]] void fail(int field, std::string_view problem) const;
    /// Its OGRGeometryH with curves made into lines, or null if it is missing or empty.
    [[nodiscard]] void* geometry() const noexcept { return geometry_; }

private:
    std::string path_;
    Dataset dataset_;
    /// The dataset owns it.
    void* layer_ = nullptr;
    std::string crs_;
    bool north_first_ = false;
    OwnedHandle feature_;
    OwnedHandle straightened_;
    void* geometry_ = nullptr;
};

} // namespace powertrain::io::gdal
