#include "io/gdal/cog.hpp"

#include <algorithm>
#include <exception>
#include <mutex>

#include "io/gdal/raster_api.hpp"

namespace powertrain::io::gdal {
namespace {

/// The copy passes every block through GDAL's cache and reads none twice. The cache belongs to the
/// process, so its size comes back when the last copy ends.
class SmallBlockCache {
public:
    SmallBlockCache() {
        const std::lock_guard lock(mutex_);
        if (users_++ == 0) {
            usual_bytes_ = GDALGetCacheMax64();
            GDALSetCacheMax64(std::min(usual_bytes_, GIntBig{32} << 20U));
        }
    }
    SmallBlockCache(const SmallBlockCache&) = delete;
    SmallBlockCache& operator=(const SmallBlockCache&) = delete;
    ~SmallBlockCache() {
        const std::lock_guard lock(mutex_);
        if (--users_ == 0) {
            GDALSetCacheMax64(usual_bytes_);
        }
    }

private:
    static inline std::mutex mutex_;
    static inline int users_ = 0;
    static inline GIntBig usual_bytes_ = 0;
};

/// Carries an exception from the caller's Progress past GDAL.
struct ProgressRelay {
    const Progress& progress;
    std::exception_ptr cancelled{};

    static int report(double share, const char* /*message*/, void* self) {
        constexpr std::size_t steps = 1000;
        auto& relay = *static_cast<ProgressRelay*>(self);
        try {
            if (relay.progress && !relay.cancelled) {
                relay.progress(static_cast<std::size_t>(share * steps), steps);
            }
        } catch (...) {
            relay.cancelled = std::current_exception();
        }
        return relay.cancelled ? FALSE : TRUE;
    }
};

} // namespace

void copy_as_cog(const std::filesystem::path& from, const std::filesystem::path& to,
                 OptionList options, const Progress& progress, const ErrorTrap& trap) {
    const SmallBlockCache small_cache;
    const Dataset source(GDALOpen(from.c_str(), GA_ReadOnly));
    trap.check(source != nullptr, "cannot read the scratch file back");
    const bool has_overviews = GDALGetOverviewCount(GDALGetRasterBand(source.get(), 1)) > 0;
    options.set("OVERVIEWS", has_overviews ? "FORCE_USE_EXISTING" : "NONE");
    ProgressRelay relay{progress};
    Dataset copy(GDALCreateCopy(find_driver("COG", trap), to.c_str(), source.get(), FALSE,
                                options.list(), ProgressRelay::report, &relay));
    if (relay.cancelled) {
        std::rethrow_exception(relay.cancelled);
    }
    trap.check(copy != nullptr, "cannot write");
    close_written(copy, trap);
}

} // namespace powertrain::io::gdal
