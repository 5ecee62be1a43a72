#include "io/gdal/dataset.hpp"

#include <deque>
#include <mutex>
#include <utility>

#include <powertrain/error.hpp>

#include "io/gdal/api.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

void keep_first_failure(CPLErr severity, CPLErrorNum /*number*/, const char* message) {
    auto& failure = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
    if (severity >= CE_Failure && failure.empty()) {
        failure = message;
    }
}

/// The settings last until the last trap on this thread has ended.
std::shared_ptr<const void> pin_settings(const std::string& path) {
    thread_local std::weak_ptr<const void> in_force;
    if (std::shared_ptr<const void> settings = in_force.lock()) {
        return settings;
    }
    constexpr std::pair<const char*, const char*> pinned[] = {
        // Our pool does the work. GDAL's does not survive fork(), and reports past the trap.
        {"GDAL_NUM_THREADS", "1"},
        {"VRT_SHARED_SOURCE", "NO"},
        // Damage is an error.
        {"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES"},
        {"GTIFF_IGNORE_READ_ERRORS", "NO"},
        {"GTIFF_DIRECT_IO", "NO"},
        {"GTIFF_VIRTUAL_MEM_IO", "NO"},
        // GDAL's own defaults.
        {"CONVERT_YCBCR_TO_RGB", "YES"},
        {"GDAL_JPEG_TO_RGB", "YES"},
        {"GDAL_PAM_ENABLED", "YES"},
        {"GTIFF_ALPHA", "YES"},
        {"GTIFF_DONT_WRITE_BLOCKS", "NO"},
        {"GTIFF_FORCE_RGBA", "NO"},
        {"GTIFF_POINT_GEO_IGNORE", "NO"}};
    const auto settings = std::make_shared<std::deque<ThreadSetting>>();
    for (const auto& [name, value] : pinned) {
        settings->emplace_back(name, value);
    }
    // Users of cloud storage set this, which would hide a local raster's mask and nodata.
    const char* const listing = "GDAL_DISABLE_READDIR_ON_OPEN";
    if (!path.starts_with("/vsi") && lower_case(CPLGetConfigOption(listing, "")) == "empty_dir") {
        settings->emplace_back(listing, "YES");
    }
    in_force = settings;
    return settings;
}

} // namespace

ErrorTrap::ErrorTrap(std::string path) : path_(std::move(path)) {
    library().require_for(path_);
    static std::once_flag registered;
    std::call_once(registered, [] { GDALAllRegister(); });
    settings_ = pin_settings(path_);
    CPLErrorReset();
    CPLPushErrorHandlerEx(keep_first_failure, &failure_);
}

ErrorTrap::~ErrorTrap() {
    CPLPopErrorHandler();
}

void ErrorTrap::check(bool succeeded, std::string_view problem) const {
    if (succeeded && failure_.empty()) {
        return;
    }
    std::string_view reason = failure_;
    if (reason.starts_with(path_ + ": ")) {
        reason.remove_prefix(path_.size() + 2);
    }
    throw FileError(path_, concat(problem, reason.empty() ? "" : ": ", reason));
}

void CloseQuietly::operator()(void* dataset) const noexcept {
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALClose(dataset);
    CPLPopErrorHandler();
}

void close_written(Dataset& dataset, const ErrorTrap& trap) {
    // Before GDAL 3.7, only the error handler hears of a failure here.
    GDALClose(dataset.release());
    trap.check(true, "cannot write");
}

void* find_driver(const char* name, const ErrorTrap& trap) {
    GDALDriverH driver = GDALGetDriverByName(name);
    trap.check(driver != nullptr, concat("this GDAL has no ", name, " driver"));
    return driver;
}

} // namespace powertrain::io::gdal
