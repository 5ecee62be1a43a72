#pragma once

// Gesture recognition with the warping longest common subsequence.
#include <powertrain/wlcss/score.hpp>
