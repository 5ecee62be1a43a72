#include "support/family_checks.hpp"

#include <algorithm>
#include <array>

#include "reference/cases/case.hpp"
#include "support/text.hpp"

namespace powertrain {
namespace {

struct CheckedFamily {
    std::string_view name;
    /// What its files in cl/ start with. The first family that matches has the file.
    std::string_view files;
    std::vector<reference::Case> (*cases)();
};

constexpr std::array<CheckedFamily, 6> checked_families{{
    {"resize", "imaging/resize", reference::resize_cases},
    {"raster", "imaging/", reference::raster_cases},
    {"tomography", "sinogram/", reference::sinogram_cases},
    {"gesture", "wlcss/", reference::wlcss_cases},
    {"isochrone", "isochrone/", reference::isochrone_cases},
    {"copying", "", reference::runtime_cases},
}};

} // namespace

std::string_view family_of_kernel(std::string_view file) {
    return std::find_if(checked_families.begin(), checked_families.end(),
                        [&](const CheckedFamily& family) { return file.starts_with(family.files); })
        ->name;
}

std::string first_wrong_case(const Context& context, std::string_view family) {
    const auto* const chosen =
        std::find_if(checked_families.begin(), checked_families.end(),
                     [&](const CheckedFamily& other) { return other.name == family; });
    for (const reference::Case& operation : chosen->cases()) {
        for (const reference::Variant& variant : operation.to_test) {
            try {
                if (!variant.heavy) {
                    reference::check_variant(context, variant);
                }
            } catch (const DeviceError&) {
                throw; // A full card or a missing linker is no verdict on the driver.
            } catch (const Error& wrong) {
                return concat(trim(concat(operation.operation, ' ', variant.name)), ": ",
                              wrong.what());
            }
        }
    }
    return "";
}

} // namespace powertrain
