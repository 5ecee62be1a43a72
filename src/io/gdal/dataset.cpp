#include "io/gdal/dataset.hpp"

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

} // namespace

ErrorTrap::ErrorTrap(std::string path) : path_(std::move(path)) {
    library().require_for(path_);
    static std::once_flag registered;
    std::call_once(registered, [] { GDALAllRegister(); });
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
