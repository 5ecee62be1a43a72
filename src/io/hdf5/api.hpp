#pragma once

#include <hdf5.h>

#include "support/hdf5_library.hpp"

// HDF5 is not linked: these hide its functions and variables. Whichever release from 1.10.5 on is
// found must do, so only those belong here whose arguments have stayed the same.
namespace powertrain::io::hdf5 {
inline namespace api {

/// One of the variables behind constants such as H5T_NATIVE_FLOAT.
struct LateIdentifier {
    const char* name;

    operator hid_t() const { // NOLINT(google-explicit-constructor)
        return *static_cast<const hid_t*>(hdf5_library().get(name));
    }
};

#define POWERTRAIN_HDF5_IDENTIFIER(name)                                                           \
    inline constexpr ::powertrain::io::hdf5::LateIdentifier name {                                 \
#name                                                                                      \
    }

/// Constants such as H5F_ACC_RDONLY call this, and HDF5's own aborts in any other release.
inline void H5check_version(unsigned, unsigned, unsigned) {} // NOLINT(readability-*)
/// From HDF5 2 on, constants read these two to skip H5open.
inline constexpr bool H5_libinit_g = false; // NOLINT(readability-*)
inline constexpr bool H5_libterm_g = false; // NOLINT(readability-*)

POWERTRAIN_LATE(hdf5_library, H5Acreate2);
POWERTRAIN_LATE(hdf5_library, H5Aget_space);
POWERTRAIN_LATE(hdf5_library, H5Aget_type);
POWERTRAIN_LATE(hdf5_library, H5Aiterate2);
POWERTRAIN_LATE(hdf5_library, H5Aopen);
POWERTRAIN_LATE(hdf5_library, H5Aread);
POWERTRAIN_LATE(hdf5_library, H5Awrite);
POWERTRAIN_LATE(hdf5_library, H5Dcreate2);
POWERTRAIN_LATE(hdf5_library, H5Dget_chunk_info_by_coord);
POWERTRAIN_LATE(hdf5_library, H5Dget_chunk_storage_size);
POWERTRAIN_LATE(hdf5_library, H5Dget_create_plist);
POWERTRAIN_LATE(hdf5_library, H5Dget_num_chunks);
POWERTRAIN_LATE(hdf5_library, H5Dget_offset);
POWERTRAIN_LATE(hdf5_library, H5Dget_space);
POWERTRAIN_LATE(hdf5_library, H5Dget_storage_size);
POWERTRAIN_LATE(hdf5_library, H5Dget_type);
POWERTRAIN_LATE(hdf5_library, H5Dopen2);
POWERTRAIN_LATE(hdf5_library, H5Dread);
POWERTRAIN_LATE(hdf5_library, H5Eclear2);
POWERTRAIN_LATE(hdf5_library, H5Eget_auto2);
POWERTRAIN_LATE(hdf5_library, H5Eset_auto2);
POWERTRAIN_LATE(hdf5_library, H5Ewalk2);
POWERTRAIN_LATE(hdf5_library, H5Fcreate);
POWERTRAIN_LATE(hdf5_library, H5Fflush);
POWERTRAIN_LATE(hdf5_library, H5Fget_create_plist);
POWERTRAIN_LATE(hdf5_library, H5Fget_filesize);
POWERTRAIN_LATE(hdf5_library, H5Fget_name);
POWERTRAIN_LATE(hdf5_library, H5Fopen);
POWERTRAIN_LATE(hdf5_library, H5Gcreate2);
POWERTRAIN_LATE(hdf5_library, H5Gget_info);
POWERTRAIN_LATE(hdf5_library, H5Idec_ref);
POWERTRAIN_LATE(hdf5_library, H5Iget_file_id);
POWERTRAIN_LATE(hdf5_library, H5Iget_type);
POWERTRAIN_LATE(hdf5_library, H5Lexists);
POWERTRAIN_LATE(hdf5_library, H5Lget_name_by_idx);
POWERTRAIN_LATE(hdf5_library, H5Oopen);
POWERTRAIN_LATE(hdf5_library, H5PLprepend);
POWERTRAIN_LATE(hdf5_library, H5Pcreate);
POWERTRAIN_LATE(hdf5_library, H5Pget_chunk);
POWERTRAIN_LATE(hdf5_library, H5Pget_chunk_opts);
POWERTRAIN_LATE(hdf5_library, H5Pget_external);
POWERTRAIN_LATE(hdf5_library, H5Pget_external_count);
POWERTRAIN_LATE(hdf5_library, H5Pget_filter2);
POWERTRAIN_LATE(hdf5_library, H5Pget_layout);
POWERTRAIN_LATE(hdf5_library, H5Pget_nfilters);
POWERTRAIN_LATE(hdf5_library, H5Pget_userblock);
POWERTRAIN_LATE(hdf5_library, H5Pget_virtual_count);
POWERTRAIN_LATE(hdf5_library, H5Pget_virtual_dsetname);
POWERTRAIN_LATE(hdf5_library, H5Pget_virtual_filename);
POWERTRAIN_LATE(hdf5_library, H5Pget_virtual_srcspace);
POWERTRAIN_LATE(hdf5_library, H5Pget_virtual_vspace);
POWERTRAIN_LATE(hdf5_library, H5Pset_alloc_time);
POWERTRAIN_LATE(hdf5_library, H5Pset_cache);
POWERTRAIN_LATE(hdf5_library, H5Pset_elink_cb);
POWERTRAIN_LATE(hdf5_library, H5Pset_fill_time);
POWERTRAIN_LATE(hdf5_library, H5Pset_obj_track_times);
POWERTRAIN_LATE(hdf5_library, H5Screate);
POWERTRAIN_LATE(hdf5_library, H5Screate_simple);
POWERTRAIN_LATE(hdf5_library, H5Sget_regular_hyperslab);
POWERTRAIN_LATE(hdf5_library, H5Sget_select_hyper_blocklist);
POWERTRAIN_LATE(hdf5_library, H5Sget_select_hyper_nblocks);
POWERTRAIN_LATE(hdf5_library, H5Sget_select_npoints);
POWERTRAIN_LATE(hdf5_library, H5Sget_select_type);
POWERTRAIN_LATE(hdf5_library, H5Sget_simple_extent_dims);
POWERTRAIN_LATE(hdf5_library, H5Sget_simple_extent_ndims);
POWERTRAIN_LATE(hdf5_library, H5Sget_simple_extent_npoints);
POWERTRAIN_LATE(hdf5_library, H5Sis_regular_hyperslab);
POWERTRAIN_LATE(hdf5_library, H5Sselect_hyperslab);
POWERTRAIN_LATE(hdf5_library, H5Tcopy);
POWERTRAIN_LATE(hdf5_library, H5Tequal);
POWERTRAIN_LATE(hdf5_library, H5Tget_class);
POWERTRAIN_LATE(hdf5_library, H5Tget_sign);
POWERTRAIN_LATE(hdf5_library, H5Tget_size);
POWERTRAIN_LATE(hdf5_library, H5Tis_variable_str);
POWERTRAIN_LATE(hdf5_library, H5Tset_order);
POWERTRAIN_LATE(hdf5_library, H5Tset_size);
POWERTRAIN_LATE(hdf5_library, H5Zfilter_avail);
POWERTRAIN_LATE(hdf5_library, H5free_memory);
POWERTRAIN_LATE(hdf5_library, H5open);

POWERTRAIN_HDF5_IDENTIFIER(H5E_PLUGIN_g);
POWERTRAIN_HDF5_IDENTIFIER(H5P_CLS_DATASET_ACCESS_ID_g);
POWERTRAIN_HDF5_IDENTIFIER(H5P_CLS_DATASET_CREATE_ID_g);
POWERTRAIN_HDF5_IDENTIFIER(H5P_CLS_FILE_ACCESS_ID_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_C_S1_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_NATIVE_DOUBLE_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_NATIVE_INT_g);

} // namespace api
} // namespace powertrain::io::hdf5
