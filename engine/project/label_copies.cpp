#include "engine/project/label_copies.h"

#include "engine/core/qt_strings.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

#include <QDateTime>
#include <QTimeZone>

#include <algorithm>

namespace headroom {
namespace {

constexpr std::size_t mostCopies = 5;
constexpr auto leastSpacing = std::chrono::minutes(10);
constexpr const char* nameFormat = "yyyy-MM-dd HH.mm.ss.zzz 'UTC.sqlite'";

Path folderFor(const Path& store)
{
    return store.parent_path() / "label-copies";
}

QDateTime timeOf(const Path& copy)
{
    QDateTime time = QDateTime::fromString(pathToQString(copy.filename()), nameFormat);
    time.setTimeZone(QTimeZone::UTC);
    return time;
}

Path copyMadeAt(const QDateTime& time, const Path& store)
{
    return folderFor(store) / toPath(time.toString(nameFormat));
}

} // namespace

std::vector<Path> labelCopiesOf(const Path& store)
{
    std::error_code ignored;
    std::vector<Path> copies(fs::directory_iterator(folderFor(store), ignored), {});
    std::erase_if(copies, [](const Path& file) { return !timeOf(file).isValid(); });
    std::ranges::sort(copies, std::greater());
    return copies;
}

void addLabelCopy(Database& store)
{
    const Path folder = folderFor(store.file());
    fs::create_directory(folder);
    const std::optional<FileLock> lock =
        FileLock::acquire(folder / "copying.lock", std::chrono::seconds(10));
    if (!lock)
        return;
    const Path aside = folder / "unfinished";
    removeFile(aside);
    store.copyTo(aside);

    // The newest must sort first, even if the clock has been set back.
    std::vector<Path> earlier = labelCopiesOf(store.file());
    const QDateTime now = QDateTime::currentDateTimeUtc();
    replaceFile(aside,
                copyMadeAt(earlier.empty() ? now : std::max(now, timeOf(earlier[0]).addMSecs(1)),
                           store.file()));
    if (earlier.size() >= 2 && timeOf(earlier[0]) - timeOf(earlier[1]) < leastSpacing) {
        removeFile(earlier.front());
        earlier.erase(earlier.begin());
    }
    for (; earlier.size() >= mostCopies; earlier.pop_back())
        removeFile(earlier.back());
}

bool isDamaged(const Path& store)
try {
    if (!fs::exists(store))
        return true;
    Database database(store);
    return database.integer("SELECT count(*) FROM sqlite_master") == 0 ||
           database.integer("SELECT quick_check = 'ok' FROM pragma_quick_check") == 0;
} catch (const Error& error) {
    // One that is merely locked or out of reach must not be replaced.
    if (error.advice() != damagedStore(store, {}).advice())
        throw;
    return true;
}

std::optional<Path> latestLabelCopyOf(const Path& store)
{
    const std::vector<Path> copies = labelCopiesOf(store);
    const auto sound = std::ranges::find_if_not(copies, isDamaged);
    return sound == copies.end() ? std::nullopt : std::optional(*sound);
}

std::string describeLabelCopy(const Path& copy)
{
    return timeOf(copy).toLocalTime().toString("yyyy-MM-dd HH:mm").toStdString();
}

void restoreLabelCopy(const Path& copy, const Path& store)
{
    const std::string mark =
        QDateTime::currentDateTimeUtc().toString("'.damaged-'yyyyMMdd-HHmmss").toStdString();
    // SQLite would apply a journal that is left to the copy.
    for (const char* suffix : {"-journal", ""}) {
        if (const Path file = Path(store) += suffix; fs::exists(file))
            replaceFile(file, Path(file) += mark);
    }
    copyFile(copy, store);
}

} // namespace headroom
