#pragma once

// Gesture recognition with the warping longest common subsequence.
#include <powertrain/wlcss/classify.hpp>
#include <powertrain/wlcss/score.hpp>
#include <powertrain/wlcss/spot.hpp>
#include <powertrain/wlcss/train.hpp>
