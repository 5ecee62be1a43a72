#include "support/hdf5_library.hpp"

#include "support/features.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

std::vector<std::string> hdf5_files() {
    if (os::on_windows) {
        return {"hdf5.dll", "libhdf5-320.dll", "libhdf5-310.dll"};
    }
    std::vector<std::string> files;
    if (!features::hdf5_folder.empty()) {
        files.push_back(concat(features::hdf5_folder, "/libhdf5.so"));
    }
    for (const char* const ending : {"", ".320", ".310", ".200", ".103"}) {
        files.push_back(concat("libhdf5_serial.so", ending));
        files.push_back(concat("libhdf5.so", ending));
    }
    return files;
}

} // namespace

os::SharedLibrary& hdf5_library() {
    // Never destroyed: files may be closed while the program ends.
    static auto* const library = new os::SharedLibrary("HDF5", "POWERTRAIN_HDF5", hdf5_files(),
                                                       "install HDF5 1.10.5 or later");
    return *library;
}

} // namespace powertrain
