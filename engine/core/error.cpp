#include "engine/core/error.h"

#include <cerrno>

#ifdef _WIN32
#include <windows.h>
#endif

#include <cctype>
#include <utility>

namespace headroom {
namespace {

std::string withAdvice(const std::string& cause, const std::string& advice)
{
    return advice.empty() ? cause : cause + "; " + advice;
}

std::string sentence(const std::string& cause, const Path& file, const std::string& advice)
{
    std::string text = withAdvice(cause, advice);
    if (!text.ends_with('.'))
        text += '.';
    if (!file.empty())
        return toUtf8(file) + ": " + text;
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

} // namespace

Error::Error(Kind kind, std::string cause, Path file, std::string advice)
    : std::runtime_error(sentence(cause, file, advice)),
      m_kind(kind),
      m_cause(std::move(cause)),
      m_file(std::move(file)),
      m_advice(std::move(advice))
{
}

Error Error::from(const std::exception& exception)
{
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return *error;
    if (const auto* error = dynamic_cast<const fs::filesystem_error*>(&exception)) {
        const std::error_code& code = error->code();
        if (isDiskFull(code))
            return {Kind::DiskFull, code.message(),
                    error->path2().empty() ? error->path1() : error->path2(),
                    "free some space on its disk"};
        const bool badPath = code == std::errc::filename_too_long ||
                             code == std::errc::not_a_directory ||
                             code == std::errc::too_many_symbolic_link_levels;
        return {badPath ? Kind::BadInput : Kind::Failed, code.message(), error->path1()};
    }
    // LibTorch and OpenCV put their stack traces on the lines after the first.
    const std::string text = exception.what();
    return failure(text.substr(0, text.find('\n')));
}

Error badInput(std::string cause, Path file, std::string advice)
{
    return {Error::Kind::BadInput, std::move(cause), std::move(file), std::move(advice)};
}

Error failure(std::string cause, Path file, std::string advice)
{
    return {Error::Kind::Failed, std::move(cause), std::move(file), std::move(advice)};
}

bool isDiskFull(std::error_code code)
{
#ifdef _WIN32
    constexpr int diskQuotaExceeded = 1295; // Older MinGW headers have no name for it.
    if (code.category() == std::system_category())
        return code.value() == ERROR_DISK_FULL || code.value() == ERROR_HANDLE_DISK_FULL ||
               code.value() == diskQuotaExceeded || code.value() == ERROR_FILE_TOO_LARGE;
#else
    if (code.value() == EDQUOT)
        return true;
#endif
    return code == std::errc::no_space_on_device || code == std::errc::file_too_large;
}

void requireKnownVersion(int version, int newestKnown, const Path& file)
{
    if (version > newestKnown)
        throw badInput("a newer Headroom wrote this in format " + std::to_string(version) +
                           ", and this one reads up to format " + std::to_string(newestKnown),
                       file, "update Headroom to open it");
}

std::string Error::causeAndAdvice() const
{
    return withAdvice(m_cause, m_advice);
}

} // namespace headroom
