#pragma once

#include <stdexcept>
#include <string>

#include <powertrain/export.hpp>

namespace powertrain {

/// The base of everything that the library throws.
class POWERTRAIN_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A shape, type or value that the operation does not take.
class POWERTRAIN_API InvalidArgument : public Error {
public:
    using Error::Error;
};

/// A file that cannot be read or written, or does not hold what it should.
class POWERTRAIN_API FileError : public Error {
public:
    FileError(const std::string& path, const std::string& problem) : Error(path + ": " + problem) {}
};

/// No usable device, a program that does not build, or a failed OpenCL call.
class POWERTRAIN_API DeviceError : public Error {
public:
    explicit DeviceError(const std::string& message, int code = 0) : Error(message), code_(code) {}

    /// The OpenCL status, or 0 where there is none.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

/// The device cannot hold an array. The Context stays usable.
class POWERTRAIN_API OutOfMemory : public DeviceError {
public:
    using DeviceError::DeviceError;
};

} // namespace powertrain
