#include "engine/core/qt_strings.h"
#include "engine/system/files.h"
#include "engine/system/write_error.h"

#include <QSaveFile>

#include <utility>

namespace headroom {
namespace {

/// Qt also refuses some files without asking the system, so its words are the better ones.
Error failureOf(const QSaveFile& output, const Path& file)
{
    if (const std::error_code code(errno, std::generic_category()); isDiskFull(code))
        return cannotWrite(file, code);
    return failure("cannot write this file (" + output.errorString().toStdString() + ')', file,
                   "check the folder's permissions");
}

} // namespace

struct AtomicFile::Aside {
    QSaveFile file;
};

AtomicFile::AtomicFile(Path file) : m_path(std::move(file)), m_aside(std::make_unique<Aside>())
{
    m_aside->file.setFileName(pathToQString(m_path));
    errno = 0;
    if (!m_aside->file.open(QIODevice::WriteOnly))
        throw failureOf(m_aside->file, m_path);
}

AtomicFile::~AtomicFile() = default;

void AtomicFile::write(std::string_view bytes)
{
    if (m_aside->file.write(bytes.data(), static_cast<qint64>(bytes.size())) != std::ssize(bytes))
        throw failureOf(m_aside->file, m_path);
}

void AtomicFile::rewriteStart(std::string_view bytes)
{
    if (!m_aside->file.seek(0))
        throw failureOf(m_aside->file, m_path);
    write(bytes);
}

void AtomicFile::commit()
{
    if (!m_aside->file.commit())
        throw failureOf(m_aside->file, m_path);
}

} // namespace headroom
