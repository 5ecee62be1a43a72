#pragma once

#include <ogr_api.h>

#include "io/gdal/api.hpp"

namespace powertrain::io::gdal {

POWERTRAIN_LATE(library, GDALDatasetCreateLayer);
POWERTRAIN_LATE(library, GDALDatasetExecuteSQL);
POWERTRAIN_LATE(library, GDALDatasetGetLayer);
POWERTRAIN_LATE(library, GDALDatasetGetLayerByName);
POWERTRAIN_LATE(library, GDALDatasetGetLayerCount);
POWERTRAIN_LATE(library, GDALDatasetGetNextFeature);
POWERTRAIN_LATE(library, OCTDestroyCoordinateTransformation);
POWERTRAIN_LATE(library, OCTNewCoordinateTransformation);
POWERTRAIN_LATE(library, OCTTransformEx);
POWERTRAIN_LATE(library, OGRGeometryTypeToName);
POWERTRAIN_LATE(library, OGR_FD_GetFieldCount);
POWERTRAIN_LATE(library, OGR_FD_GetFieldDefn);
POWERTRAIN_LATE(library, OGR_FD_GetFieldIndex);
POWERTRAIN_LATE(library, OGR_F_Create);
POWERTRAIN_LATE(library, OGR_F_Destroy);
POWERTRAIN_LATE(library, OGR_F_GetFID);
POWERTRAIN_LATE(library, OGR_F_GetFieldAsDouble);
POWERTRAIN_LATE(library, OGR_F_GetFieldAsString);
POWERTRAIN_LATE(library, OGR_F_GetFieldDefnRef);
POWERTRAIN_LATE(library, OGR_F_GetGeometryRef);
POWERTRAIN_LATE(library, OGR_F_IsFieldSetAndNotNull);
POWERTRAIN_LATE(library, OGR_F_SetFieldDouble);
POWERTRAIN_LATE(library, OGR_F_SetFieldString);
POWERTRAIN_LATE(library, OGR_F_SetGeometryDirectly);
POWERTRAIN_LATE(library, OGR_Fld_Create);
POWERTRAIN_LATE(library, OGR_Fld_Destroy);
POWERTRAIN_LATE(library, OGR_Fld_GetNameRef);
POWERTRAIN_LATE(library, OGR_Fld_GetType);
POWERTRAIN_LATE(library, OGR_GT_Flatten);
POWERTRAIN_LATE(library, OGR_G_AddGeometryDirectly);
POWERTRAIN_LATE(library, OGR_G_Centroid);
POWERTRAIN_LATE(library, OGR_G_CreateGeometry);
POWERTRAIN_LATE(library, OGR_G_DestroyGeometry);
POWERTRAIN_LATE(library, OGR_G_GetGeometryCount);
POWERTRAIN_LATE(library, OGR_G_GetGeometryRef);
POWERTRAIN_LATE(library, OGR_G_GetGeometryType);
POWERTRAIN_LATE(library, OGR_G_GetLinearGeometry);
POWERTRAIN_LATE(library, OGR_G_GetPointCount);
POWERTRAIN_LATE(library, OGR_G_GetPoints);
POWERTRAIN_LATE(library, OGR_G_HasCurveGeometry);
POWERTRAIN_LATE(library, OGR_G_IsEmpty);
POWERTRAIN_LATE(library, OGR_G_SetPoints);
POWERTRAIN_LATE(library, OGR_G_SwapXY);
POWERTRAIN_LATE(library, OGR_L_CommitTransaction);
POWERTRAIN_LATE(library, OGR_L_CreateFeature);
POWERTRAIN_LATE(library, OGR_L_CreateField);
POWERTRAIN_LATE(library, OGR_L_GetFIDColumn);
POWERTRAIN_LATE(library, OGR_L_GetGeomType);
POWERTRAIN_LATE(library, OGR_L_GetLayerDefn);
POWERTRAIN_LATE(library, OGR_L_GetName);
POWERTRAIN_LATE(library, OGR_L_GetNextFeature);
POWERTRAIN_LATE(library, OGR_L_GetSpatialRef);
POWERTRAIN_LATE(library, OGR_L_ResetReading);
POWERTRAIN_LATE(library, OGR_L_SetAttributeFilter);
POWERTRAIN_LATE(library, OGR_L_StartTransaction);
POWERTRAIN_LATE(library, OSRGetAngularUnits);
POWERTRAIN_LATE(library, OSRGetAuthorityCode);
POWERTRAIN_LATE(library, OSRGetDataAxisToSRSAxisMapping);
POWERTRAIN_LATE(library, OSRGetLinearUnits);
POWERTRAIN_LATE(library, OSRIsGeographic);

} // namespace powertrain::io::gdal
