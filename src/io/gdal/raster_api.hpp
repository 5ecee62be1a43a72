#pragma once

#include "io/gdal/api.hpp"

namespace powertrain::io::gdal {

POWERTRAIN_LATE(library, GDALAdjustValueToDataType);
POWERTRAIN_LATE(library, GDALBuildOverviews);
POWERTRAIN_LATE(library, GDALCopyWords);
POWERTRAIN_LATE(library, GDALCreate);
POWERTRAIN_LATE(library, GDALCreateColorTable);
POWERTRAIN_LATE(library, GDALCreateCopy);
POWERTRAIN_LATE(library, GDALDataTypeIsFloating);
POWERTRAIN_LATE(library, GDALDataTypeUnion);
POWERTRAIN_LATE(library, GDALDatasetRasterIOEx);
POWERTRAIN_LATE(library, GDALDestroyColorTable);
POWERTRAIN_LATE(library, GDALFlushRasterCache);
POWERTRAIN_LATE(library, GDALGetBlockSize);
POWERTRAIN_LATE(library, GDALGetCacheMax64);
POWERTRAIN_LATE(library, GDALGetCacheUsed64);
POWERTRAIN_LATE(library, GDALGetColorEntry);
POWERTRAIN_LATE(library, GDALGetColorEntryCount);
POWERTRAIN_LATE(library, GDALGetColorInterpretationByName);
POWERTRAIN_LATE(library, GDALGetColorInterpretationName);
POWERTRAIN_LATE(library, GDALGetDataTypeByName);
POWERTRAIN_LATE(library, GDALGetDataTypeName);
POWERTRAIN_LATE(library, GDALGetGCPCount);
POWERTRAIN_LATE(library, GDALGetGeoTransform);
POWERTRAIN_LATE(library, GDALGetMaskBand);
POWERTRAIN_LATE(library, GDALGetMaskFlags);
POWERTRAIN_LATE(library, GDALGetOverview);
POWERTRAIN_LATE(library, GDALGetOverviewCount);
POWERTRAIN_LATE(library, GDALGetRasterBand);
POWERTRAIN_LATE(library, GDALGetRasterColorInterpretation);
POWERTRAIN_LATE(library, GDALGetRasterColorTable);
POWERTRAIN_LATE(library, GDALGetRasterCount);
POWERTRAIN_LATE(library, GDALGetRasterDataType);
POWERTRAIN_LATE(library, GDALGetRasterNoDataValue);
POWERTRAIN_LATE(library, GDALGetRasterOffset);
POWERTRAIN_LATE(library, GDALGetRasterScale);
POWERTRAIN_LATE(library, GDALGetRasterUnitType);
POWERTRAIN_LATE(library, GDALGetRasterXSize);
POWERTRAIN_LATE(library, GDALGetRasterYSize);
POWERTRAIN_LATE(library, GDALGetSpatialRef);
POWERTRAIN_LATE(library, GDALOpen);
POWERTRAIN_LATE(library, GDALRasterIO);
POWERTRAIN_LATE(library, GDALSetCacheMax64);
POWERTRAIN_LATE(library, GDALSetColorEntry);
POWERTRAIN_LATE(library, GDALSetGeoTransform);
POWERTRAIN_LATE(library, GDALSetProjection);
POWERTRAIN_LATE(library, GDALSetRasterColorInterpretation);
POWERTRAIN_LATE(library, GDALSetRasterColorTable);
POWERTRAIN_LATE(library, GDALSetRasterNoDataValue);
POWERTRAIN_LATE(library, GDALSetRasterOffset);
POWERTRAIN_LATE(library, GDALSetRasterScale);
POWERTRAIN_LATE(library, GDALSetRasterUnitType);
POWERTRAIN_LATE(library, GDALWriteBlock);

} // namespace powertrain::io::gdal
