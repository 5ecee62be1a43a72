#pragma once

#include <string>

namespace powertrain::cuda {

/// Makes the CUDA card of this name current. False if there is no such card, or no driver.
bool select_card(const std::string& name);

} // namespace powertrain::cuda
