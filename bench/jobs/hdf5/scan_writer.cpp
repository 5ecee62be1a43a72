#include "jobs/hdf5/scan_writer.hpp"

#include <array>
#include <mutex>

#include <hdf5.h>
#include <zlib.h>

#include "support/hdf5_library.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

/// The library's function of this name, whose result it checks.
#define POWERTRAIN_H5(name) checked_call<decltype(::name)>(#name)

template <class Function> auto checked_call(const char* name) {
    return [name](auto... arguments) {
        const auto result = reinterpret_cast<Function*>(hdf5_library().get(name))(arguments...);
        require(result >= 0, "cannot write the scan: ", name, " failed");
        return result;
    };
}

hid_t hdf5_constant(const char* name) {
    return *static_cast<const hid_t*>(hdf5_library().get(name));
}

hid_t space_for(const Shape& shape) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return POWERTRAIN_H5(H5Screate_simple)(static_cast<int>(shape.rank()), extents.data(), nullptr);
}

std::vector<Bytef> gzipped(const HostView& frame) {
    uLongf length = compressBound(frame.bytes());
    std::vector<Bytef> packed(length);
    require(compress2(packed.data(), &length, static_cast<const Bytef*>(frame.data()),
                      frame.bytes(), Z_BEST_SPEED) == Z_OK,
            "cannot compress a projection");
    packed.resize(length);
    return packed;
}

} // namespace

void write_dxchange(const std::string& path, const MadeScan& scan, bool gzip) {
    hdf5_library().require_for(path);
    POWERTRAIN_H5(H5open)();
    constexpr hid_t usual = H5P_DEFAULT;
    constexpr unsigned truncate = 2; // H5F_ACC_TRUNC would call the library by name.
    const hid_t counts = hdf5_constant("H5T_NATIVE_UINT16_g");
    const hid_t file = POWERTRAIN_H5(H5Fcreate)(path.c_str(), truncate, usual, usual);
    const hid_t group = POWERTRAIN_H5(H5Gcreate2)(file, "exchange", usual, usual, usual);
    std::vector<hid_t> held;
    const auto keep = [&](hid_t object) { return held.emplace_back(object); };
    const auto create = [&](const char* name, hid_t type, const Shape& shape, hid_t creation) {
        return keep(POWERTRAIN_H5(H5Dcreate2)(group, name, type, keep(space_for(shape)), usual,
                                              creation, usual));
    };
    const auto add = [&](const char* name, hid_t type, const HostView& values) {
        POWERTRAIN_H5(H5Dwrite)
        (create(name, type, values.shape(), usual), type, hid_t{H5S_ALL}, hid_t{H5S_ALL}, usual,
         values.data());
    };
    add("data_white", counts, scan.flats);
    add("data_dark", counts, scan.darks);
    add("theta", hdf5_constant("H5T_NATIVE_DOUBLE_g"), {scan.angles, {scan.angles.size()}});

    const std::array<hsize_t, 3> frame{1, scan.shape[1], scan.shape[2]};
    const hid_t creation =
        keep(POWERTRAIN_H5(H5Pcreate)(hdf5_constant("H5P_CLS_DATASET_CREATE_ID_g")));
    if (gzip) {
        POWERTRAIN_H5(H5Pset_chunk)(creation, 3, frame.data());
        POWERTRAIN_H5(H5Pset_deflate)(creation, 1U);
    }
    const hid_t data = create("data", counts, scan.shape, creation);
    const hid_t in_file = keep(space_for(scan.shape));
    const hid_t in_memory = keep(space_for({1, scan.shape[1], scan.shape[2]}));
    std::mutex library;
    parallel_for(scan.shape[0], [&](std::size_t angle) {
        const HostArray projection = scan.projection(angle);
        const std::vector<Bytef> packed = gzip ? gzipped(projection) : std::vector<Bytef>();
        const std::array<hsize_t, 3> start{angle, 0, 0};
        const std::lock_guard lock(library);
        if (gzip) {
            POWERTRAIN_H5(H5Dwrite_chunk)
            (data, usual, 0U, start.data(), packed.size(), packed.data());
            return;
        }
        POWERTRAIN_H5(H5Sselect_hyperslab)
        (in_file, H5S_SELECT_SET, start.data(), nullptr, frame.data(), nullptr);
        POWERTRAIN_H5(H5Dwrite)(data, counts, in_memory, in_file, usual, projection.data());
    });
    held.insert(held.end(), {group, file});
    for (const hid_t object : held) {
        POWERTRAIN_H5(H5Idec_ref)(object);
    }
}

} // namespace powertrain::bench
