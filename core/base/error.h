// What tapcut throws. A message names the file, the cause and the remedy.
#pragma once

#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string>

namespace tapcut {

/// Bad data or a failed write.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A request that no data could satisfy, such as two options that exclude each other.
class UsageError : public Error {
public:
    using Error::Error;
};

/// The GPU is absent or has failed; the CPU can still do the work.
class DeviceError : public Error {
public:
    using Error::Error;
};

template <class... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    (stream << ... << parts);
    return stream.str();
}

/// The number with this many decimals.
inline std::string fixed(double value, int decimals) {
    return text(std::fixed, std::setprecision(decimals), value);
}

/// "1 mask" or "2 masks".
inline std::string counted(long long count, const char* noun) {
    return text(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace tapcut
