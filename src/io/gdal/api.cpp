#include "io/gdal/api.hpp"

#include <algorithm>

#include "io/gdal/dataset.hpp"
#include "io/gdal_location.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {

os::SharedLibrary& library() {
    static os::SharedLibrary gdal = [] {
        std::vector<std::string> files{os::on_windows ? "gdal.dll" : library_at_build_time};
        // GDAL 3.2 is number 28, and each minor version since has added one.
        for (int number = 44; number >= 28; --number) {
            if (os::on_windows) { // As MSYS2 and OSGeo4W name it
                files.push_back(concat("libgdal-", number, ".dll"));
                files.push_back(concat("gdal", 274 + number, ".dll"));
            } else {
                files.push_back(concat("libgdal.so.", number));
            }
        }
        files.emplace_back(os::on_windows ? "libgdal.dll" : "libgdal.so");
        return os::SharedLibrary(
            "GDAL", "POWERTRAIN_GDAL", files,
            "install GDAL 3.2 or later (gdal-bin on Debian, libgdal-core on conda-forge)");
    }();
    return gdal;
}

bool is_available() {
    return library().is_present();
}

OptionList& OptionList::set(std::string_view name, std::string_view value) {
    const std::string start = concat(name, '=');
    std::erase_if(items_, [&](const std::string& item) { return item.starts_with(start); });
    items_.push_back(concat(start, value));
    return *this;
}

char** OptionList::list() const {
    pointers_.assign(items_.size() + 1, nullptr);
    std::transform(items_.begin(), items_.end(), pointers_.begin(),
                   [](std::string& item) { return item.data(); });
    return pointers_.data();
}

std::vector<std::string> strings_of(const char* const* list) {
    std::vector<std::string> strings;
    for (; list != nullptr && *list != nullptr; ++list) {
        strings.emplace_back(*list);
    }
    return strings;
}

ThreadSetting::ThreadSetting(const char* name, const char* value) : name_(name) {
    if (const char* const earlier = CPLGetThreadLocalConfigOption(name, nullptr)) {
        earlier_ = earlier;
    }
    CPLSetThreadLocalConfigOption(name, value);
}

ThreadSetting::~ThreadSetting() {
    CPLSetThreadLocalConfigOption(name_, earlier_ ? earlier_->c_str() : nullptr);
}

} // namespace powertrain::io::gdal
