#pragma once

#include <memory>
#include <string>
#include <string_view>

// What every use of GDAL starts from. This header, the reader's and the writer's include none of
// GDAL's, so that any source may include them.
namespace powertrain::io::gdal {

/// Whether GDAL can be loaded, which this does.
bool is_available();

/// While it lives, GDAL prints nothing on this thread, its first failure is kept, and settings in
/// the environment change no pixel. Every call into GDAL happens under one; the first also loads
/// it, or throws.
class ErrorTrap {
public:
    /// `path` is the file that errors are about.
    explicit ErrorTrap(std::string path);
    ErrorTrap(const ErrorTrap&) = delete;
    ErrorTrap& operator=(const ErrorTrap&) = delete;
    ~ErrorTrap();

    /// Throws the FileError "path: problem: GDAL's reason" unless `succeeded` holds and GDAL has
    /// reported no failure.
    void check(bool succeeded, std::string_view problem) const;

    /// Drops a failure that does not matter.
    void forget() noexcept { failure_.clear(); }

private:
    std::string path_;
    std::string failure_;
    std::shared_ptr<const void> settings_;
};

struct CloseQuietly {
    void operator()(void* dataset) const noexcept;
};

/// Owns a GDALDatasetH, which one thread at a time may use. GDAL writes while it closes, so end a
/// dataset that was written to with close_written.
using Dataset = std::unique_ptr<void, CloseQuietly>;

void close_written(Dataset& dataset, const ErrorTrap& trap);

/// The GDALDriverH of this short name, such as "GTiff".
void* find_driver(const char* name, const ErrorTrap& trap);

} // namespace powertrain::io::gdal
