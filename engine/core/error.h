#pragma once

#include "engine/core/path.h"

#include <stdexcept>
#include <string>
#include <system_error>

namespace headroom {

/// The one exception that the engine throws. `what()` is a sentence for the user, of the form
/// "file: cause; advice."
class Error : public std::runtime_error {
public:
    enum class Kind {
        Failed,   ///< The request was sound, but the work could not be done.
        BadInput, ///< A path, setting or file that the user gave is at fault.
        Offline,  ///< A download could not be made.
        Cancelled,
        OutOfMemory, ///< The job does not fit, by its plan or in fact.
        DiskFull,
        WorkerLost, ///< It died, hung or broke its device. A new one may succeed.
        Conflict,   ///< A write breaks a rule of the project's store.
    };

    /// `cause` and `advice` are clauses: no capital, no full stop.
    Error(Kind kind, std::string cause, Path file = {}, std::string advice = {});

    /// Any exception as an Error; those of other types count as `Failed`, unless a path is at
    /// fault.
    static Error from(const std::exception& exception);

    Kind kind() const { return m_kind; }
    const std::string& cause() const { return m_cause; }
    const Path& file() const { return m_file; }
    const std::string& advice() const { return m_advice; }
    /// The cause and the advice, without the file.
    std::string causeAndAdvice() const;

private:
    Kind m_kind;
    std::string m_cause;
    Path m_file;
    std::string m_advice;
};

Error badInput(std::string cause, Path file = {}, std::string advice = {});
Error failure(std::string cause, Path file = {}, std::string advice = {});

/// Whether `code` means no room on a disk, within a quota or under a limit on file sizes.
bool isDiskFull(std::error_code code);

/// Refuses a stored file whose format is newer than this release knows.
void requireKnownVersion(int version, int newestKnown, const Path& file);

} // namespace headroom
