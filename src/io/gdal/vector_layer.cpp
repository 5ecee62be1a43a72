#include "io/gdal/vector_layer.hpp"

#include <algorithm>
#include <cmath>

#include <powertrain/error.hpp>

#include "io/csv_cells.hpp"
#include "io/gdal/files.hpp"
#include "io/gdal/projection.hpp"
#include "io/gdal/vector_api.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

std::vector<OGRLayerH> layers_with_geometry(const Dataset& dataset) {
    std::vector<OGRLayerH> layers;
    for (int index = 0; index < GDALDatasetGetLayerCount(dataset.get()); ++index) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), index);
        if (layer != nullptr && OGR_L_GetGeomType(layer) != wkbNone) {
            layers.push_back(layer);
        }
    }
    return layers;
}

OGRLayerH choose_layer(const Dataset& dataset, const std::string& wanted, std::string_view usual,
                       const std::string& path) {
    const std::vector<OGRLayerH> layers = layers_with_geometry(dataset);
    std::vector<std::string> names;
    for (OGRLayerH layer : layers) {
        if (names.emplace_back(OGR_L_GetName(layer)) == (wanted.empty() ? usual : wanted)) {
            return layer;
        }
    }
    if (wanted.empty() && layers.size() == 1) {
        return layers.front();
    }
    throw FileError(path,
                    concat(wanted.empty() ? "has several layers" : "has no layer '" + wanted + "'",
                           "; choose from ", join(names, ", "),
                           " with --layer (for points, with FILE:LAYER)"));
}

/// Whether the layer's first coordinate is not the one that a geotransform would put first.
bool puts_north_first(OGRSpatialReferenceH own, const std::string& wkt, const ErrorTrap& trap) {
    int count = 0;
    const OwnedHandle usual = parse_crs(wkt, trap);
    return std::abs(*OSRGetDataAxisToSRSAxisMapping(own, &count)) !=
           std::abs(*OSRGetDataAxisToSRSAxisMapping(usual.get(), &count));
}

} // namespace

std::vector<std::filesystem::path> files_of_dataset(const std::filesystem::path& path) {
    const ErrorTrap quiet(path.string());
    const Dataset dataset(GDALOpenEx(path.string().c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR,
                                     nullptr, nullptr, nullptr));
    return dataset ? note_files_behind(dataset) : std::vector<std::filesystem::path>();
}

Dataset open_if_vector(const std::filesystem::path& path) {
    const ErrorTrap trap(path.string());
    Dataset dataset(GDALOpenEx(path.string().c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
    if (!dataset) {
        trap.check(true, "cannot read"); // A driver knew the format, and found it damaged.
    }
    return dataset && !layers_with_geometry(dataset).empty() ? std::move(dataset) : nullptr;
}

VectorLayer::VectorLayer(const std::filesystem::path& path, Dataset dataset,
                         const std::string& wanted, std::string_view usual)
    : path_(path.string()), dataset_(std::move(dataset)), feature_(nullptr, OGR_F_Destroy),
      straightened_(nullptr, OGR_G_DestroyGeometry) {
    const ErrorTrap trap(path_);
    note_files_behind(dataset_);
    layer_ = choose_layer(dataset_, wanted, usual, path_);
    OGRSpatialReferenceH reference = OGR_L_GetSpatialRef(layer_);
    // A GeoPackage says "Undefined geographic SRS" or the like where other formats say nothing.
    const char* name = reference != nullptr ? OSRGetName(reference) : nullptr;
    if (reference != nullptr &&
        !std::string_view(name != nullptr ? name : "").starts_with("Undefined")) {
        crs_ = wkt_of(reference, trap);
        north_first_ = puts_north_first(reference, crs_, trap);
    }
}

std::vector<std::string> VectorLayer::field_names() const {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer_);
    std::vector<std::string> names(OGR_FD_GetFieldCount(definition));
    for (int index = 0; std::string & name : names) {
        name = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, index++));
    }
    return names;
}

std::optional<int> VectorLayer::find_field(const std::string& name) const {
    const int index = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer_), name.c_str());
    const bool is_own =
        lower_case(name) == "fid" || lower_case(name) == lower_case(OGR_L_GetFIDColumn(layer_));
    return index >= 0 ? std::optional(index) : is_own ? std::optional(own_number) : std::nullopt;
}

int VectorLayer::field(const std::string& name) const {
    if (const std::optional<int> found = find_field(name)) {
        return *found;
    }
    const std::string others = join(field_names(), ", ");
    throw FileError(path_,
                    concat("has no field '", name, '\'', others.empty() ? "" : ", only ", others));
}

void VectorLayer::fail(int field, std::string_view problem) const {
    throw FileError(path_,
                    concat("feature ", feature_number(), ": ", quote_cell(text(field)),
                           " in the field '", field == own_number ? "fid" : field_names().at(field),
                           "' ", problem));
}

void VectorLayer::rewind() {
    const ErrorTrap trap(path_);
    OGR_L_ResetReading(layer_);
    trap.check(true, "cannot read");
}

bool VectorLayer::next() {
    const ErrorTrap trap(path_);
    feature_.reset(OGR_L_GetNextFeature(layer_));
    trap.check(true, "cannot read"); // Only the error tells a failure from the end.
    geometry_ = feature_ ? OGR_F_GetGeometryRef(feature_.get()) : nullptr;
    if (geometry_ == nullptr || OGR_G_IsEmpty(geometry_) != 0) {
        geometry_ = nullptr;
        return feature_ != nullptr;
    }
    if (OGR_G_HasCurveGeometry(geometry_, FALSE) != 0) {
        straightened_.reset(OGR_G_GetLinearGeometry(geometry_, 0, nullptr));
        geometry_ = straightened_.get();
        trap.check(geometry_ != nullptr,
                   concat("cannot follow the curves of feature ", feature_number()));
    }
    if (north_first_) {
        OGR_G_SwapXY(geometry_);
    }
    return true;
}

std::int64_t VectorLayer::feature_number() const {
    return OGR_F_GetFID(feature_.get());
}

std::string VectorLayer::text(int field) const {
    return field == own_number ? concat(feature_number())
                               : OGR_F_GetFieldAsString(feature_.get(), field);
}

std::optional<double> VectorLayer::number(int field) const {
    if (field != own_number && OGR_F_IsFieldSetAndNotNull(feature_.get(), field) != 0) {
        const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature_.get(), field));
        if (type == OFTReal || type == OFTInteger || type == OFTInteger64) {
            return OGR_F_GetFieldAsDouble(feature_.get(), field);
        }
    }
    return cell_number(trim(text(field)));
}

std::optional<std::int64_t> VectorLayer::integer(int field) const {
    const std::optional<double> value = number(field);
    if (!value || std::trunc(*value) != *value) {
        return std::nullopt;
    }
    return std::abs(*value) < 0x1p53 ? std::optional(static_cast<long long>(*value))
                                     : parse_integer(trim(text(field)));
}

} // namespace powertrain::io::gdal
