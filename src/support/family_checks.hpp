#pragma once

#include <string>
#include <string_view>

// What the runtime asks of the cases, in reference/cases, on a driver that has not been tested.
namespace powertrain {

class Context;

/// The family whose cases reach this file of cl/.
std::string_view family_of_kernel(std::string_view file);

/// Runs the family's light cases. Gives the name and fault of the first wrong one, else "".
std::string first_wrong_case(const Context& context, std::string_view family);

} // namespace powertrain
