#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cpl_conv.h>
#include <cpl_error.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include "support/os/shared_library.hpp"

// GDAL takes a tenth of a second to load, so it is not linked. In this namespace, each C function
// that we use is hidden by one that loads it. A function missing from these lists fails to link.
// These serve rasters and vectors alike; raster_api.hpp and vector_api.hpp have the rest.
namespace powertrain::io::gdal {

os::SharedLibrary& library();

POWERTRAIN_LATE(library, CPLErrorReset);
POWERTRAIN_LATE(library, CPLGetConfigOption);
POWERTRAIN_LATE(library, CPLGetErrorHandlerUserData);
POWERTRAIN_LATE(library, CPLGetThreadLocalConfigOption);
POWERTRAIN_LATE(library, CPLPopErrorHandler);
POWERTRAIN_LATE(library, CPLPushErrorHandler);
POWERTRAIN_LATE(library, CPLPushErrorHandlerEx);
POWERTRAIN_LATE(library, CPLQuietErrorHandler);
POWERTRAIN_LATE(library, CPLSetThreadLocalConfigOption);
POWERTRAIN_LATE(library, CSLDestroy);
POWERTRAIN_LATE(library, GDALAllRegister);
POWERTRAIN_LATE(library, GDALClose);
POWERTRAIN_LATE(library, GDALGetDatasetDriver);
POWERTRAIN_LATE(library, GDALGetDescription);
POWERTRAIN_LATE(library, GDALGetDriverByName);
POWERTRAIN_LATE(library, GDALGetDriverShortName);
POWERTRAIN_LATE(library, GDALGetFileList);
POWERTRAIN_LATE(library, GDALGetMetadata);
POWERTRAIN_LATE(library, GDALGetMetadataItem);
POWERTRAIN_LATE(library, GDALIdentifyDriverEx);
POWERTRAIN_LATE(library, GDALInvGeoTransform);
POWERTRAIN_LATE(library, GDALOpenEx);
POWERTRAIN_LATE(library, GDALSetDescription);
POWERTRAIN_LATE(library, GDALSetMetadataItem);
POWERTRAIN_LATE(library, OSRExportToWktEx);
POWERTRAIN_LATE(library, OSRGetName);
POWERTRAIN_LATE(library, OSRIsSame);
POWERTRAIN_LATE(library, OSRNewSpatialReference);
POWERTRAIN_LATE(library, OSRRelease);
POWERTRAIN_LATE(library, OSRSetAxisMappingStrategy);
POWERTRAIN_LATE(library, OSRSetFromUserInput);
POWERTRAIN_LATE(library, VSIFCloseL);
POWERTRAIN_LATE(library, VSIFileFromMemBuffer);
POWERTRAIN_LATE(library, VSIFree);
POWERTRAIN_LATE(library, VSIStatL);
POWERTRAIN_LATE(library, VSIUnlink);

/// GDAL's list of "NAME=value".
class OptionList {
public:
    OptionList& set(std::string_view name, std::string_view value);
    /// Ends in null, and lasts until the next call.
    [[nodiscard]] char** list() const;

private:
    mutable std::vector<std::string> items_;
    mutable std::vector<char*> pointers_;
};

/// The strings of a list that ends in null, or is null.
std::vector<std::string> strings_of(const char* const* list);

/// While it lives, this thread's setting stands above the environment's.
class ThreadSetting {
public:
    ThreadSetting(const char* name, const char* value);
    ThreadSetting(const ThreadSetting&) = delete;
    ThreadSetting& operator=(const ThreadSetting&) = delete;
    ~ThreadSetting();

private:
    const char* name_;
    std::optional<std::string> earlier_;
};

} // namespace powertrain::io::gdal
