#pragma once

namespace powertrain::cli {

/// From now on SIGINT, SIGTERM and SIGHUP remove unfinished output before they end the process, and
/// a file size limit is a write error. Call it before any other thread starts.
void clean_up_on_signals();

} // namespace powertrain::cli
