#pragma once

#include <string_view>

// The C of an exported header. Its names begin with `gestures_` or `GESTURES_`, which the model's
// prefix replaces, and use the constants and the state that export_c.cpp writes before them.
namespace powertrain::io::c_source {

/// How to use it; the inside of a comment.
extern const std::string_view usage;
/// `gestures_trace`, which both kinds of model call.
extern const std::string_view tracing;
/// `gestures_tick` and `gestures_push`, for a model with frames and for one without.
extern const std::string_view with_frames;
extern const std::string_view with_samples;
/// The rest of the interface.
extern const std::string_view closing;

} // namespace powertrain::io::c_source
