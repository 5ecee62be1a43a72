#pragma once

#include <optional>
#include <string>

#include <powertrain/io/raster_file.hpp>

#include "io/gdal/dataset.hpp"

// Translation between GDAL's terms and ours. Call these under an ErrorTrap.
namespace powertrain::io::gdal {

/// The element type of a GDALRasterBandH; nothing for complex samples.
std::optional<DType> dtype_of_band(void* band);

/// The GDALDataType of an element type, or GDT_Unknown.
int gdal_type_of(DType dtype);

/// A GDALRasterBandH's own nodata, if its type can hold it.
std::optional<double> nodata_of_band(void* band);

/// Its nodata is that of the first band that has one.
RasterMetadata read_metadata(const Dataset& dataset);

void write_metadata(const Dataset& dataset, const RasterMetadata& metadata, const ErrorTrap& trap);

/// For one that a TIFF cannot hold: GDAL puts it in the .aux.xml of a dataset that is open to read.
void write_palette_beside(const Dataset& dataset, const RasterMetadata& metadata);

/// What of `wanted` the dataset lacks, such as "palette"; "" if nothing.
std::string missing_metadata(const Dataset& dataset, const RasterMetadata& wanted);

/// Whether the first band names its values, in a list or a thematic table.
bool has_classes(const Dataset& dataset);

/// Copies what bands hold beyond RasterBand: class names, tables and domains, and with
/// `same_values` also statistics and histograms.
void copy_band_extras(const Dataset& from, const Dataset& to, bool same_values);

/// The WKT of a CRS given as WKT, "EPSG:3857" or a PROJ string. Throws InvalidArgument.
std::string crs_to_wkt(const std::string& crs);

} // namespace powertrain::io::gdal
