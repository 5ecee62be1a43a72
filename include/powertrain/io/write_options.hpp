#pragma once

namespace powertrain::io {

struct WriteOptions {
    /// Also replaces a file that is read-only or of another kind. No job replaces its own input.
    bool overwrite = false;
};

} // namespace powertrain::io
