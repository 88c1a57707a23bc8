#include "engine/system/files.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/system/platform.h"

#include <QCryptographicHash>
#include <QFile>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>
#include <format>
#include <utility>

namespace headroom {
namespace {

Error cannotRead(const QFile& input, const Path& file)
{
    if (toPath(input.fileName()) != file)
        return badInput("this file's name is not in UTF-8", file, "rename it");
    return badInput(std::format("cannot read this file ({})", input.errorString().toStdString()),
                    file);
}

void openToRead(QFile& input, const Path& file)
{
    if (!input.open(QIODevice::ReadOnly) &&
        !(awaitReadable(file) && input.open(QIODevice::ReadOnly)))
        throw cannotRead(input, file);
}

std::string digestOf(const Path& file, QCryptographicHash::Algorithm algorithm)
{
    QFile input(file);
    QCryptographicHash hash(algorithm);
    openToRead(input, file);
    if (!hash.addData(&input))
        throw cannotRead(input, file);
    return hash.result().toHex().toStdString();
}

} // namespace

void requireFile(const Path& file)
{
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (fs::is_directory(status))
        throw badInput("this is a folder, where a file is needed", file);
    if (status.type() == fs::file_type::not_found)
        throw badInput("there is no such file", file);
    if (error)
        throw badInput(std::format("cannot reach this file ({})", error.message()), file);
}

void requireAtMost(Bytes limit, const Path& file)
{
    std::error_code unknown;
    if (const std::uintmax_t size = fs::file_size(file, unknown);
        !unknown && std::cmp_greater(size, limit))
        throw badInput(std::format("this file's size is {}, over the limit of {}",
                                   formatBytes(static_cast<Bytes>(size)), formatBytes(limit)),
                       file);
}

std::string readFile(const Path& file, std::size_t maxBytes)
{
    requireFile(file);
    QFile input(file);
    openToRead(input, file);
    // Pipes and the files of /proc report no size.
    if (input.size() == 0)
        return input.readAll().toStdString().substr(0, maxBytes);
    std::string bytes(std::min(static_cast<std::size_t>(input.size()), maxBytes), '\0');
    const qint64 count = input.read(bytes.data(), std::ssize(bytes));
    if (count < 0)
        throw cannotRead(input, file);
    bytes.resize(static_cast<std::size_t>(count));
    return bytes;
}

std::string sha256OfFile(const Path& file)
{
    return digestOf(file, QCryptographicHash::Sha256);
}

std::string md5OfFile(const Path& file)
{
    return digestOf(file, QCryptographicHash::Md5);
}

void createFolder(const Path& folder)
{
    std::error_code error;
    fs::create_directories(folder, error);
    if (error)
        throw Error(isDiskFull(error) ? Error::Kind::DiskFull : Error::Kind::BadInput,
                    std::format("cannot create this folder ({})", error.message()), folder);
}

bool isVacant(const Path& folder)
{
    std::error_code error;
    return !fs::exists(folder, error) || (fs::is_directory(folder) && fs::is_empty(folder));
}

void requireVacant(const Path& folder)
{
    if (!isVacant(folder))
        throw badInput("this path already exists and is not an empty folder", folder,
                       "choose a new or empty folder");
}

void fillFolder(const Path& folder, const std::function<void()>& fill)
{
    requireVacant(folder);
    const bool existed = fs::exists(folder);
    createFolder(folder);
    try {
        fill();
    } catch (const std::exception&) {
        std::error_code ignored;
        for (const Path& entry : std::vector<Path>(fs::directory_iterator(folder, ignored), {}))
            fs::remove_all(entry, ignored);
        if (!existed)
            fs::remove(folder, ignored);
        throw;
    }
}

Path unusedFolder(const Path& parent, const std::string& name)
{
    Path folder = parent / pathFromUtf8(name);
    for (int number = 2; !isVacant(folder); ++number)
        folder = parent / pathFromUtf8(std::format("{} {}", name, number));
    return folder;
}

void AtomicFile::removeLeftovers(const Path& file)
{
    // A writer adds six letters to the name. A user's "last.safetensors.backup" has that form too,
    // so only a mix of both cases counts. The rare leftover without one stays.
    const QRegularExpression leftover("^" +
                                      QRegularExpression::escape(pathToQString(file.filename())) +
                                      R"(\.(?=.+[A-Z])(?=.*[a-z])[A-Za-z]{6}$)");
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path(), ignored)) {
        if (leftover.match(pathToQString(entry.path().filename())).hasMatch())
            fs::remove(entry.path(), ignored);
    }
}

void writeFile(const Path& file, std::string_view bytes)
{
    AtomicFile output(file);
    output.write(bytes);
    output.commit();
}

void copyFile(const Path& from, const Path& to)
{
    QFile input(from);
    openToRead(input, from);
    AtomicFile output(to);
    while (!input.atEnd()) {
        const QByteArray piece = input.read(4 * mebibyte);
        if (piece.isEmpty())
            throw cannotRead(input, from);
        output.write(piece);
    }
    output.commit();
}

Path cacheFolder()
{
    const QString chosen = qEnvironmentVariable("HEADROOM_CACHE");
    if (!chosen.isEmpty())
        return toPath(chosen);
    return toPath(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
           "headroom";
}

} // namespace headroom
