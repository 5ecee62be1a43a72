#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/stack_formats.hpp"

// Stacks of grey TIFFs, as pages of one file or as files in a folder.
namespace powertrain::io::tiff {

Reader read_pages(const std::string& name, const std::vector<std::filesystem::path>& files);

/// The pages are not compressed, so any viewer opens them.
NewArray create_pages(const std::filesystem::path& path, const ArrayLayout& layout,
                      const StackTags& tags);

/// Files are named slice_00000.tif by detector row. A part of a scan joins the slices that are
/// there, and a whole scan replaces them all.
NewArray create_folder(const std::filesystem::path& path, const ArrayLayout& layout,
                       const StackTags& tags);

/// As ForeignContent, for a TIFF.
std::string more_than_slices(const std::filesystem::path& path);

} // namespace powertrain::io::tiff
