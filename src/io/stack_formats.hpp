#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/formats.hpp"

// The formats of stacks: HDF5, TIFF pages, folders of TIFFs and OME-Zarr.
namespace powertrain::io {

/// What a stack's writers store beside its elements, from CreateOptions::metadata.
using StackTags = std::map<std::string, std::string>;

namespace stack_tag {
/// "z:y:x" for slices and "y:theta:x" for sinograms.
inline constexpr const char* axes = "axes";
/// The detector row of the first slice.
inline constexpr const char* first_slice = "first_slice";
/// How many slices the scan has, if the stack holds only some of them.
inline constexpr const char* scan_slices = "scan_slices";
inline constexpr const char* rotation_axis = "rotation_axis";
/// At the detector's last row, if the axis leans. The other is then at its first.
inline constexpr const char* last_rotation_axis = "last_rotation_axis";
/// In micrometres.
inline constexpr const char* pixel_size = "pixel_size";
/// "1/cm", if the values are not for each pixel.
inline constexpr const char* units = "units";
/// The values that the lowest and the highest integer stand for.
inline constexpr const char* range_low = "range_low";
inline constexpr const char* range_high = "range_high";
} // namespace stack_tag

/// The tag as a number, or `otherwise`.
double number_in(const StackTags& tags, const char* name, double otherwise);

const Format& hdf5_format();
const Format& zarr_format();

/// Throws what creating a stack of so many slices there would, before the work begins.
void check_stack_output(const std::filesystem::path& path, std::size_t slices,
                        const StackTags& tags);

/// A folder's TIFFs in natural order (2 before 10). Throws if there are none.
std::vector<std::filesystem::path> tiffs_in(const std::filesystem::path& folder);

/// All the pages of these files; one page alone has two axes.
Reader read_tiffs(const std::string& name, const std::vector<std::filesystem::path>& files);

/// A volume and its smaller copies, each with half the sides of the last, rounded up.
struct NewLevels {
    std::vector<Writer> levels{};
    std::function<void()> commit{};
};

/// OME-Zarr 0.4 for (slices, rows, columns), with levels until no side exceeds `smallest`.
NewLevels create_zarr(const std::filesystem::path& path, const ArrayLayout& layout,
                      const StackTags& tags, std::size_t smallest);
ForeignContent other_than_zarr(std::size_t slices, const StackTags& tags);

} // namespace powertrain::io
